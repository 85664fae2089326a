#include "base/numbers.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <limits>

#include "base/bytes.h"
#include "base/decimal.h"
#include "base/grisu.h"
#include "base/text.h"

namespace perigee {
namespace {

void append_to(NumberText& text, std::string_view more) {
  copy_bytes(text.digits + text.size, more);
  text.size += more.size();
}

void append_zeros(NumberText& text, int count) {
  for (int i = 0; i < count; ++i) append_to(text, "0");
}

// Lays out `digits` times ten to the `exponent`, choosing between plain and scientific notation as Redis does.
void lay_out(NumberText& text, std::string_view digits, int exponent) {
  const int count = static_cast<int>(digits.size());
  const int leading = exponent + count - 1;
  if (exponent >= 0 && leading < count + 7) {
    append_to(text, digits);
    append_zeros(text, exponent);
  } else if (exponent < 0 && (exponent > -7 || std::abs(leading) < 4)) {
    const int whole = std::max(leading + 1, 0);
    append_to(text, whole > 0 ? digits.substr(0, whole) : "0");
    append_to(text, ".");
    append_zeros(text, -leading - 1);
    append_to(text, digits.substr(whole));
  } else {
    append_to(text, digits.substr(0, 1));
    if (count > 1) append_to(text, ".");
    append_to(text, digits.substr(1));
    append_to(text, leading < 0 ? "e-" : "e+");
    append_to(text, integer_text(std::abs(leading)));
  }
}

// The C library's grammar, which also has plus signs and hexadecimal.
template <typename Float>
std::optional<Float> parse_with(Float (*convert)(const char*, char**), std::string_view text) {
  if (text.empty() || static_cast<unsigned char>(text[0]) <= ' ') return std::nullopt;
  const std::string terminated(text);
  char* end = nullptr;
  errno = 0;
  const Float value = convert(terminated.c_str(), &end);
  const bool out_of_range = errno == ERANGE && (std::isinf(value) || value == 0);
  if (end != terminated.c_str() + terminated.size() || out_of_range || std::isnan(value)) return std::nullopt;
  return value;
}

}  // namespace

NumberText double_text(double value) {
  constexpr double kLargestPlainInteger = 0x1p62;
  if (value != 0 && std::abs(value) <= kLargestPlainInteger) {
    const auto whole = static_cast<int64_t>(value);
    if (static_cast<double>(whole) == value) return integer_text(whole);
  }
  NumberText text{};
  if (std::signbit(value) && !std::isnan(value)) append_to(text, "-");
  if (value == 0 || !std::isfinite(value)) {
    append_to(text, value == 0 ? "0" : std::isnan(value) ? "nan" : "inf");
    return text;
  }
  const Decimal decimal = to_decimal(std::abs(value));
  lay_out(text, integer_text(decimal.significand), decimal.exponent);
  return text;
}

std::string long_double_text(long double value) {
  constexpr int kPlaces = 17;
  char buffer[std::numeric_limits<long double>::max_exponent10 + kPlaces + 8];
  char* const end = is_quick_to_write(value)
                        ? write_fixed_point(buffer, value, kPlaces)
                        : std::to_chars(buffer, std::end(buffer), value, std::chars_format::fixed, kPlaces).ptr;
  std::string_view text(buffer, end);
  text = text.substr(0, text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.remove_suffix(1);
  return std::string(text == "-0" ? "0" : text);
}

std::optional<uint64_t> parse_unsigned(std::string_view text) {
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::optional<double> parse_double(std::string_view text) {
  double value = 0;
  const auto [end, error] = fast_float::from_chars(text.data(), text.data() + text.size(), value);
  // fast_float does not report overflow or underflow, so it settles only the results that cannot be either.
  if (error == std::errc() && end == text.data() + text.size() && (std::isnormal(value) || text == "0")) return value;
  return parse_with<double>(std::strtod, text);
}

std::optional<long double> parse_long_double(std::string_view text) {
  constexpr size_t kLongestText = 5 * 1024 - 1;
  if (text.size() > kLongestText) return std::nullopt;
  if (const auto plain = scan_plain_decimal<long double>(text); plain.length != 0 && plain.length == text.size())
    return plain.value;
  return parse_with<long double>(std::strtold, text);
}

std::optional<int64_t> parse_byte_size(std::string_view text) {
  constexpr std::pair<std::string_view, int64_t> kUnits[] = {
      {"", 1},          {"b", 1},        {"k", 1000},          {"kb", 1 << 10},
      {"m", 1'000'000}, {"mb", 1 << 20}, {"g", 1'000'000'000}, {"gb", 1 << 30}};
  const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const auto count = parse_unsigned(text.substr(0, digits));
  if (!count || *count > INT64_MAX) return std::nullopt;
  for (const auto& [unit, factor] : kUnits) {
    if (equals_ignoring_case(text.substr(digits), unit)) return checked_multiply(static_cast<int64_t>(*count), factor);
  }
  return std::nullopt;
}

}  // namespace perigee
