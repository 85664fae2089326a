#include "script/lib/lua_numbers.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdlib>

#include "base/text.h"

namespace perigee::script::lib {
namespace {

constexpr auto kPowersOfTen = [] {
  std::array<uint64_t, 20> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

// In this range "%.14g" has no exponent, and scale() cannot overflow.
bool is_moderate(double magnitude) { return magnitude >= 1e-4 && magnitude < 1e13; }

// `magnitude` times ten to the `places`, rounded half to even. Exact, since the product fits in 128 bits.
uint64_t scale(double magnitude, int places) {
  constexpr uint64_t kHiddenBit = uint64_t{1} << 52;
  const auto bits = std::bit_cast<uint64_t>(magnitude);
  const int shift = 1075 - static_cast<int>(bits >> 52);
  const __uint128_t product = __uint128_t{(bits & (kHiddenBit - 1)) | kHiddenBit} * kPowersOfTen[places];
  const __uint128_t just_under_half = (__uint128_t{1} << (shift - 1)) - 1;
  return static_cast<uint64_t>((product + just_under_half + ((product >> shift) & 1)) >> shift);
}

char* write_moderate(char* to, double value, int places) {
  if (value < 0) *to++ = '-';
  const uint64_t scaled = scale(std::abs(value), places);
  const uint64_t one = kPowersOfTen[places];
  char* const point = std::to_chars(to, to + kPowersOfTen.size(), scaled / one).ptr;
  if (places == 0) return point;
  // A leading 1 keeps the fraction's zeros, and then gives its place to the point.
  char* const end = std::to_chars(point, point + kPowersOfTen.size(), one + scaled % one).ptr;
  *point = '.';
  return end;
}

// How many decimal places give a moderate number Lua's count of significant digits.
int places_for_lua_precision(double magnitude) {
  constexpr double kDecades[] = {1e-3, 1e-2, 1e-1, 1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12};
  int places = kLuaPrecision + 3;
  for (const double decade : kDecades) places -= magnitude >= decade ? 1 : 0;
  return places;
}

}  // namespace

char* write_general(char* to, double value, int precision) {
  const double magnitude = std::abs(value);
  if (precision >= kLuaPrecision && magnitude < 1e14) {
    const auto whole = static_cast<int64_t>(value);
    const bool is_whole = std::bit_cast<uint64_t>(static_cast<double>(whole)) == std::bit_cast<uint64_t>(value);
    if (is_whole) return std::to_chars(to, to + kLongestNumber, whole).ptr;
  }
  if (precision != kLuaPrecision || !is_moderate(magnitude)) {
    return std::to_chars(to, to + kLongestNumber, value, std::chars_format::general, precision).ptr;
  }
  char* end = write_moderate(to, value, places_for_lua_precision(magnitude));
  while (end[-1] == '0') --end;
  return end[-1] == '.' ? end - 1 : end;
}

char* write_fixed(char* to, double value, int places) {
  constexpr int kMostPlacesThatFit = 6;
  if (places <= kMostPlacesThatFit && is_moderate(std::abs(value))) return write_moderate(to, value, places);
  return std::to_chars(to, to + kLongestNumber, value, std::chars_format::fixed, places).ptr;
}

ScannedNumber scan_number(std::string_view text) {
  constexpr int kMostExactDigits = 15;
  const char* const begin = text.data();
  const char* const digits = begin + (*begin == '-' ? 1 : 0);
  const char* next = digits;
  int64_t whole = 0;
  for (; is_digit(*next) && next - digits < kMostExactDigits; ++next) whole = whole * 10 + (*next - '0');

  double value = digits == begin ? static_cast<double>(whole) : -static_cast<double>(whole);
  if (next == digits || to_lower(*next) == 'x') {
    // Only strtod knows hexadecimal, infinities, NaN, a plus sign and leading space.
    char* end = nullptr;
    value = std::strtod(begin, &end);
    next = end;
  } else if (is_digit(*next) || *next == '.' || to_lower(*next) == 'e') {
    next = fast_float::from_chars(begin, begin + text.size(), value).ptr;
  }
  return {value, static_cast<size_t>(next - begin)};
}

}  // namespace perigee::script::lib
