#pragma once

// Everyday decimals, read and written exactly with integer arithmetic. The library's routines, which must handle any
// number, take several times as long, and long double has no quick ones at all.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string_view>

namespace perigee {

inline constexpr auto kIntegerPowersOfTen = [] {
  std::array<uint64_t, 20> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

template <typename Float>
struct ScannedDecimal {
  Float value = 0;
  size_t length = 0;
};

// The "12" or "-12.5" with which a text begins. No length if there is none, or it has more digits than fit exactly.
template <typename Float>
ScannedDecimal<Float> scan_plain_decimal(std::string_view text) {
  constexpr size_t kMostDigits = std::min(std::numeric_limits<Float>::digits10, 18);
  const size_t first = text.starts_with('-') ? 1 : 0;
  size_t at = first;
  int64_t digits = 0;
  const auto take_digits = [&](size_t most) {
    const size_t start = at;
    for (; at < text.size() && is_digit(text[at]); ++at) {
      if (at - start == most) return size_t{0};
      digits = digits * 10 + (text[at] - '0');
    }
    return at - start;
  };
  const size_t whole = take_digits(kMostDigits);
  if (whole == 0) return {};
  auto value = static_cast<Float>(digits);
  if (at < text.size() && text[at] == '.') {
    ++at;
    const size_t places = take_digits(kMostDigits - whole);
    if (places == 0) return {};
    // Both are exact, so the quotient is correctly rounded.
    value = static_cast<Float>(digits) / static_cast<Float>(static_cast<int64_t>(kIntegerPowersOfTen[places]));
  }
  return {first != 0 ? -value : value, at};
}

inline constexpr int kMostQuickPlaces = 18;

// The range includes all that "%.14g" writes without an exponent, but for the largest decade.
template <typename Float>
bool is_quick_to_write(Float value) {
  return std::numeric_limits<Float>::digits <= 64 && std::abs(value) >= Float{1e-4} && std::abs(value) < Float{1e13};
}

// As "%.*f" writes it, for a value that is quick to write. Needs 40 bytes, and returns the end.
char* write_fixed_point(char* to, double value, int places);
char* write_fixed_point(char* to, long double value, int places);

}  // namespace perigee
