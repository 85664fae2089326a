#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

// Work on whole strings of bits. Bit zero is the highest bit of the first byte.
namespace perigee {

// Both ends are included, and lie within the string.
struct BitRange {
  uint64_t first;
  uint64_t last;
};

uint64_t count_set_bits(std::string_view bytes, BitRange range);
std::optional<uint64_t> find_bit(std::string_view bytes, BitRange range, bool wanted);

enum class BitOperator : uint8_t {
  kAnd,
  kOr,
  kXor,
  kNot,
  kDiff,   // in the first and none of the others
  kDiff1,  // not in the first, but in one of the others
  kAndOr,  // in the first and one of the others
  kOne,    // in exactly one
};

// Fills `result`, which is as long as the longest source. Shorter ones count as padded with zeros.
void combine_bits(BitOperator op, std::span<const std::string_view> sources, std::span<char> result);

}  // namespace perigee
