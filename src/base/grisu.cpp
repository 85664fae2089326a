#include "base/grisu.h"

#include <algorithm>
#include <array>
#include <bit>

namespace perigee {
namespace {

__extension__ using Wide = unsigned __int128;

// `significand` times two to the `exponent`.
struct Binary {
  uint64_t significand;
  int exponent;
};

constexpr int kLowestPower = -348;
constexpr int kPowerStep = 8;
constexpr int kPowerCount = 87;

// Every eighth power of ten, to 64 bits. They are worked out to 120, so that the errors never reach a rounding.
constexpr auto kPowersOfTen = [] {
  constexpr int kBits = 120;
  std::array<Binary, kPowerCount> powers{};
  for (const int direction : {1, -1}) {
    Wide significand = Wide{1} << (kBits - 1);
    int exponent = 1 - kBits;
    for (int step = -kLowestPower; step >= 0 && step / kPowerStep < kPowerCount; step += direction) {
      if (step % kPowerStep == 0) {
        const Wide rounded = ((significand >> (kBits - 65)) + 1) >> 1;
        powers[step / kPowerStep] = {static_cast<uint64_t>(rounded), exponent + kBits - 64};
      }
      significand = direction > 0 ? significand * 10 : (significand << 4) / 10;
      exponent -= direction > 0 ? 0 : 4;
      for (; significand >> kBits != 0; ++exponent) significand >>= 1;
    }
  }
  return powers;
}();

// The power that leaves a number with this binary exponent between 4 and 32 bits before its point. Where two would
// do, the first guess decides, and it is Redis's guess.
int power_index_for(int exponent) {
  constexpr double kLog10Of2 = 0.30102999566398114;
  int index = (static_cast<int>(-(exponent + kPowerCount) * kLog10Of2) - kLowestPower) / kPowerStep;
  const auto fraction_bits = [&] { return -(exponent + kPowersOfTen[index].exponent + 64); };
  while (fraction_bits() > 60) ++index;
  while (fraction_bits() < 32) --index;
  return index;
}

// In fixed point, measured down from the top of the interval of numbers that read back as the value.
struct Interval {
  uint64_t width;
  uint64_t to_value;
};

// The digits so far lie `gap` below the top. Lowers the last one, which is worth `unit`, while that comes nearer.
uint64_t approach(uint64_t digits, uint64_t gap, uint64_t unit, Interval interval) {
  const auto [width, to_value] = interval;
  for (; gap < to_value && width - gap >= unit; gap += unit, --digits) {
    if (gap + unit >= to_value && to_value - gap <= gap + unit - to_value) break;
  }
  return digits;
}

// Takes digits of `top` until they fall inside the interval.
Decimal fewest_digits(uint64_t top, int fraction_bits, Interval interval) {
  const uint64_t one = uint64_t{1} << fraction_bits;
  const auto whole = static_cast<uint32_t>(top >> fraction_bits);
  uint64_t fraction = top & (one - 1);
  if (fraction <= interval.width) {
    uint32_t digits = whole;
    int exponent = 0;
    uint64_t gap = fraction;
    uint64_t unit = one;
    for (; digits >= 10 && gap + digits % 10 * unit <= interval.width; digits /= 10, unit *= 10, ++exponent)
      gap += digits % 10 * unit;
    return {approach(digits, gap, unit, interval), exponent};
  }
  Decimal decimal{whole, 0};
  do {
    fraction *= 10;
    interval = {interval.width * 10, interval.to_value * 10};
    decimal = {decimal.significand * 10 + (fraction >> fraction_bits), decimal.exponent - 1};
    fraction &= one - 1;
  } while (fraction >= interval.width);
  return {approach(decimal.significand, fraction, one, interval), decimal.exponent};
}

}  // namespace

Decimal to_decimal(double value) {
  constexpr uint64_t kHiddenBit = uint64_t{1} << 52;
  const auto bits = std::bit_cast<uint64_t>(value);
  const auto biased_exponent = static_cast<int>(bits >> 52);
  const uint64_t significand = bits % kHiddenBit + (biased_exponent != 0 ? kHiddenBit : 0);

  // In quarters of the last place, since the neighbour below a power of two is half as far as the one above.
  const uint64_t middle = significand * 4;
  const int shift = std::countl_zero(middle + 2);
  const int exponent = std::max(biased_exponent, 1) - 1075 - 2 - shift;
  const int index = power_index_for(exponent);
  const Binary power = kPowersOfTen[index];
  const auto scaled = [&](uint64_t quarters) {
    return static_cast<uint64_t>((Wide{quarters << shift} * power.significand + (Wide{1} << 63)) >> 64);
  };
  // One further in on each side, for the rounding.
  const uint64_t top = scaled(middle + 2) - 1;
  const uint64_t bottom = scaled(middle - (significand == kHiddenBit ? 1 : 2)) + 1;
  Decimal decimal = fewest_digits(top, -(exponent + power.exponent + 64), {top - bottom, top - scaled(middle)});
  decimal.exponent -= kLowestPower + index * kPowerStep;
  return decimal;
}

}  // namespace perigee
