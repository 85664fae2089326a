#pragma once

#include <cstdint>

namespace perigee {

// `significand` times ten to the `exponent`.
struct Decimal {
  uint64_t significand;
  int exponent;
};

// A decimal that reads back as `value`, which must be positive and finite.
//
// This is Grisu2 (Loitsch, "Printing Floating-Point Numbers Quickly and Accurately with Integers", 2010). About one
// result in a thousand is a digit longer than it need be. std::to_chars never is, and so would not always write the
// text that Redis writes.
Decimal to_decimal(double value);

}  // namespace perigee
