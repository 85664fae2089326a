#include "base/decimal.h"

#include <bit>
#include <charconv>

namespace perigee {
namespace {

// Writes `significand` over two to the `shift`, rounded half to even. The product fits in 128 bits, so it is exact.
char* write_binary_fraction(char* to, bool negative, __uint128_t significand, int shift, int places) {
  const uint64_t one = kIntegerPowersOfTen[places];
  auto whole = static_cast<uint64_t>(significand >> shift);
  const __uint128_t product = (significand - (__uint128_t{whole} << shift)) * one;
  const __uint128_t just_under_half = (__uint128_t{1} << (shift - 1)) - 1;
  const bool is_odd = ((places != 0 ? product >> shift : whole) & 1) != 0;
  auto fraction = static_cast<uint64_t>((product + just_under_half + (is_odd ? 1 : 0)) >> shift);
  if (fraction == one) {
    ++whole;
    fraction = 0;
  }
  if (negative) *to++ = '-';
  char* const point = std::to_chars(to, to + kIntegerPowersOfTen.size(), whole).ptr;
  if (places == 0) return point;
  // A leading 1 keeps the fraction's zeros, and then gives its place to the point.
  char* const end = std::to_chars(point, point + kIntegerPowersOfTen.size(), one + fraction).ptr;
  *point = '.';
  return end;
}

}  // namespace

char* write_fixed_point(char* to, double value, int places) {
  constexpr uint64_t kHiddenBit = uint64_t{1} << 52;
  const auto bits = std::bit_cast<uint64_t>(std::abs(value));
  return write_binary_fraction(to, value < 0, bits % kHiddenBit + kHiddenBit, 1075 - static_cast<int>(bits >> 52),
                               places);
}

char* write_fixed_point(char* to, long double value, int places) {
  int exponent = 0;
  const auto significand = static_cast<uint64_t>(std::frexp(std::abs(value), &exponent) * 0x1p64L);
  return write_binary_fraction(to, value < 0, significand, 64 - exponent, places);
}

}  // namespace perigee
