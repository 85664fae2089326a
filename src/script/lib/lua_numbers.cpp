#include "script/lib/lua_numbers.h"

#include <fast_float/fast_float.h>

#include <bit>
#include <charconv>
#include <cmath>
#include <cstdlib>

#include "base/text.h"

namespace perigee::script::lib {
namespace {

// How many decimal places give a number that is quick to write Lua's count of significant digits.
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
  if (precision != kLuaPrecision || !is_quick_to_write(value)) {
    return std::to_chars(to, to + kLongestNumber, value, std::chars_format::general, precision).ptr;
  }
  char* end = write_fixed_point(to, value, places_for_lua_precision(magnitude));
  while (end[-1] == '0') --end;
  return end[-1] == '.' ? end - 1 : end;
}

char* write_fixed(char* to, double value, int places) {
  if (places <= kMostQuickPlaces && is_quick_to_write(value)) return write_fixed_point(to, value, places);
  return std::to_chars(to, to + kLongestNumber, value, std::chars_format::fixed, places).ptr;
}

ScannedNumber scan_number(std::string_view text) {
  const char* const begin = text.data();
  const ScannedNumber plain = scan_plain_decimal<double>(text);
  const char next = to_lower(begin[plain.length]);
  if (plain.length != 0 && next != 'e' && next != 'x') return plain;

  double value = 0;
  const char* end = fast_float::from_chars(begin, begin + text.size(), value).ptr;
  if (!is_digit(begin[*begin == '-' ? 1 : 0]) || to_lower(*end) == 'x') {
    // Only strtod knows hexadecimal, a plus sign and leading space.
    value = std::strtod(begin, const_cast<char**>(&end));
  }
  return {value, static_cast<size_t>(end - begin)};
}

}  // namespace perigee::script::lib
