#pragma once

#include <charconv>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Numbers as Redis reads and writes them.
namespace perigee {

// The text of a number, held by value. A view of it lives only as long as it does.
struct NumberText {
  static constexpr size_t kCapacity = 31;
  char digits[kCapacity];
  uint8_t size;

  std::string_view view() const { return {digits, size}; }
  operator std::string_view() const { return view(); }
};

NumberText integer_text(std::integral auto value) {
  NumberText text;
  text.size =
      static_cast<uint8_t>(std::to_chars(text.digits, text.digits + NumberText::kCapacity, value).ptr - text.digits);
  return text;
}

// A short text that reads back as `value`: 3, 0.1, 2.5e-7, 1e+21, inf. Scores are written this way.
NumberText double_text(double value);

// Plain decimal with up to 17 places and no trailing zeros, as INCRBYFLOAT stores it.
std::string long_double_text(long double value);

// Accepts only the text that integer_text() writes: no plus sign, space or leading zero.
[[gnu::always_inline]] inline std::optional<int64_t> parse_integer(std::string_view text) {
  const bool negative = text.starts_with('-');
  text.remove_prefix(negative ? 1 : 0);
  if (text.empty() || text.size() > 19 || (text[0] == '0' && (negative || text.size() > 1))) return std::nullopt;
  uint64_t magnitude = 0;
  for (const char c : text) {
    const auto digit = static_cast<unsigned char>(c - '0');
    if (digit > 9) return std::nullopt;
    magnitude = magnitude * 10 + digit;
  }
  if (magnitude > uint64_t{INT64_MAX} + (negative ? 1 : 0)) return std::nullopt;
  return static_cast<int64_t>(negative ? 0 - magnitude : magnitude);
}

std::optional<uint64_t> parse_unsigned(std::string_view text);

// These take infinities, and refuse NaN, surrounding space, and values that overflow or underflow.
std::optional<double> parse_double(std::string_view text);
std::optional<long double> parse_long_double(std::string_view text);

// A size such as 100, 64k (thousands) or 2gb (powers of 1024).
std::optional<int64_t> parse_byte_size(std::string_view text);

inline std::optional<int64_t> checked_add(int64_t a, int64_t b) {
  int64_t sum = 0;
  if (__builtin_add_overflow(a, b, &sum)) return std::nullopt;
  return sum;
}

inline std::optional<int64_t> checked_multiply(int64_t a, int64_t b) {
  int64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product)) return std::nullopt;
  return product;
}

}  // namespace perigee
