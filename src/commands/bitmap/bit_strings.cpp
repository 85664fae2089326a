#include "commands/bitmap/bit_strings.h"

#include <algorithm>
#include <bit>

#include "base/bytes.h"
#include "base/vectorised.h"

namespace perigee {
namespace {

// Never passed by value: how that is done would depend on the instruction set.
using BitVector [[gnu::vector_size(32)]] = uint64_t;

// A vector inside a string, at any alignment.
struct [[gnu::packed, gnu::may_alias]] StringVector {
  BitVector bits;
};

[[gnu::always_inline]] inline int count_vector_bits(const BitVector& bits) {
  return __builtin_popcountll(bits[0]) + __builtin_popcountll(bits[1]) + __builtin_popcountll(bits[2]) +
         __builtin_popcountll(bits[3]);
}

// A full adder for each bit: adds `a` and `b` to `sum`.
[[gnu::always_inline]] inline void add_with_carry(BitVector& carry, BitVector& sum, const BitVector& a,
                                                  const BitVector& b) {
  const BitVector either = a ^ b;
  carry = (a & b) | (sum & either);
  sum ^= either;
}

[[gnu::always_inline]] inline void add_pair(BitVector& carry, BitVector& sum, const StringVector* pair) {
  const BitVector a = pair[0].bits;
  const BitVector b = pair[1].bits;
  add_with_carry(carry, sum, a, b);
}

[[gnu::always_inline]] inline uint64_t count_bits_by_word(std::string_view bytes) {
  uint64_t count = 0;
  const size_t words = bytes.size() / 8;
  for (size_t i = 0; i < words; ++i) count += __builtin_popcountll(load<uint64_t>(bytes.data() + i * 8));
  for (const char byte : bytes.substr(words * 8)) count += __builtin_popcount(static_cast<uint8_t>(byte));
  return count;
}

// The compiler counts a cache line with each instruction, so memory is the limit. No load straddles two lines, and
// four parts are read side by side, which keeps more lines and pages on their way at once.
PERIGEE_VECTOR_POPCOUNT uint64_t count_bits_by_line(std::string_view bytes) {
  constexpr size_t kLine = 64;
  const size_t head = std::min(-reinterpret_cast<uintptr_t>(bytes.data()) % kLine, bytes.size());
  const size_t part = (bytes.size() - head) / (4 * kLine) * kLine;
  const char* const first = bytes.data() + head;
  uint64_t count = 0;
  for (size_t at = 0; at < part; at += 8) {
    for (size_t i = 0; i < 4; ++i) count += __builtin_popcountll(load<uint64_t>(first + i * part + at));
  }
  return count + count_bits_by_word(bytes.substr(0, head)) + count_bits_by_word(bytes.substr(head + 4 * part));
}

// Harley and Seal's method: a tree of adders leaves one vector in eight to be counted.
PERIGEE_VECTORISED uint64_t count_bits_by_adding(std::string_view bytes) {
  BitVector ones{}, twos{}, fours{}, eights;
  BitVector carried_twos[2], carried_fours[2];
  uint64_t count = 0;
  for (; bytes.size() >= 8 * sizeof(BitVector); bytes.remove_prefix(8 * sizeof(BitVector))) {
    const auto* const in = reinterpret_cast<const StringVector*>(bytes.data());
    add_pair(carried_twos[0], ones, in);
    add_pair(carried_twos[1], ones, in + 2);
    add_with_carry(carried_fours[0], twos, carried_twos[0], carried_twos[1]);
    add_pair(carried_twos[0], ones, in + 4);
    add_pair(carried_twos[1], ones, in + 6);
    add_with_carry(carried_fours[1], twos, carried_twos[0], carried_twos[1]);
    add_with_carry(eights, fours, carried_fours[0], carried_fours[1]);
    count += count_vector_bits(eights);
  }
  count = 8 * count + 4 * count_vector_bits(fours) + 2 * count_vector_bits(twos) + count_vector_bits(ones);
  return count + count_bits_by_word(bytes);
}

// How many bytes at the start are equal to `filler`.
PERIGEE_VECTORISED size_t count_leading_filler(std::string_view bytes, uint8_t filler) {
  const uint64_t word = uint64_t{filler} * 0x0101010101010101;
  size_t at = 0;
  for (; bytes.size() - at >= 4 * sizeof(BitVector); at += 4 * sizeof(BitVector)) {
    const auto* const in = reinterpret_cast<const StringVector*>(bytes.data() + at);
    const BitVector other = (in[0].bits ^ word) | (in[1].bits ^ word) | (in[2].bits ^ word) | (in[3].bits ^ word);
    if ((other[0] | other[1] | other[2] | other[3]) != 0) break;
  }
  while (bytes.size() - at >= 8 && load<uint64_t>(bytes.data() + at) == word) at += 8;
  while (at < bytes.size() && static_cast<uint8_t>(bytes[at]) == filler) ++at;
  return at;
}

// How a source is folded into the result so far.
enum class BitFold : uint8_t { kAnd, kOr, kXor, kUnlessSource, kSourceUnless };

template <BitFold kFold, typename Word>
[[gnu::always_inline]] inline void fold_word(Word& result, const Word& source) {
  if constexpr (kFold == BitFold::kAnd) result &= source;
  if constexpr (kFold == BitFold::kOr) result |= source;
  if constexpr (kFold == BitFold::kXor) result ^= source;
  if constexpr (kFold == BitFold::kUnlessSource) result &= ~source;
  if constexpr (kFold == BitFold::kSourceUnless) result = ~result & source;
}

template <BitFold kFold>
[[gnu::always_inline]] inline void fold_bytes(std::span<char> result, std::string_view source) {
  char* const out = result.data();
  size_t at = 0;
  for (; source.size() - at >= sizeof(BitVector); at += sizeof(BitVector)) {
    auto* const target = reinterpret_cast<StringVector*>(out + at);
    BitVector folded = target->bits;
    const BitVector added = reinterpret_cast<const StringVector*>(source.data() + at)->bits;
    fold_word<kFold>(folded, added);
    target->bits = folded;
  }
  for (; at < source.size(); ++at) fold_word<kFold>(out[at], source[at]);
  if (kFold == BitFold::kAnd || kFold == BitFold::kSourceUnless) std::fill(out + at, out + result.size(), '\0');
}

PERIGEE_VECTORISED void fold_bits(BitFold fold, std::span<char> result, std::string_view source) {
  switch (fold) {
    case BitFold::kAnd: return fold_bytes<BitFold::kAnd>(result, source);
    case BitFold::kOr: return fold_bytes<BitFold::kOr>(result, source);
    case BitFold::kXor: return fold_bytes<BitFold::kXor>(result, source);
    case BitFold::kUnlessSource: return fold_bytes<BitFold::kUnlessSource>(result, source);
    case BitFold::kSourceUnless: return fold_bytes<BitFold::kSourceUnless>(result, source);
  }
}

// A stretch of the result that stays in the nearest cache while each source passes over it.
struct BitBlock {
  static constexpr size_t kSize = 4096;

  std::span<char> result;
  size_t offset;

  std::string_view part_of(std::string_view source) const {
    return source.substr(std::min(offset, source.size()), result.size());
  }
  void begin_with(std::string_view source) const {
    std::fill(copy_bytes(result.data(), part_of(source)), result.data() + result.size(), '\0');
  }
  void fold(BitFold how, std::span<const std::string_view> sources) const {
    for (const auto source : sources) fold_bits(how, result, part_of(source));
  }

  void keep_lone_bits(std::span<const std::string_view> sources) const {
    char repeated[kSize];
    char common[kSize];
    std::fill_n(repeated, result.size(), '\0');
    begin_with(sources[0]);
    for (const auto source : sources.subspan(1)) {
      const std::string_view part = part_of(source);
      copy_bytes(common, part);
      fold_bits(BitFold::kAnd, {common, part.size()}, {result.data(), part.size()});
      fold_bits(BitFold::kOr, repeated, {common, part.size()});
      fold_bits(BitFold::kOr, result, part);
    }
    fold_bits(BitFold::kUnlessSource, result, {repeated, result.size()});
  }

  void combine(BitOperator op, std::span<const std::string_view> sources) const {
    const auto fold_all = [&](BitFold how, std::span<const std::string_view> operands) {
      begin_with(operands[0]);
      fold(how, operands.subspan(1));
    };
    const auto against_others = [&](BitFold how) {
      fold_all(BitFold::kOr, sources.subspan(1));
      fold(how, sources.first(1));
    };
    switch (op) {
      case BitOperator::kAnd: return fold_all(BitFold::kAnd, sources);
      case BitOperator::kOr: return fold_all(BitFold::kOr, sources);
      case BitOperator::kXor: return fold_all(BitFold::kXor, sources);
      case BitOperator::kNot: std::fill(result.begin(), result.end(), '\xFF'); return fold(BitFold::kXor, sources);
      case BitOperator::kDiff: return against_others(BitFold::kSourceUnless);
      case BitOperator::kDiff1: return against_others(BitFold::kUnlessSource);
      case BitOperator::kAndOr: return against_others(BitFold::kAnd);
      case BitOperator::kOne: return keep_lone_bits(sources);
    }
  }
};

std::string_view bytes_of_range(std::string_view bytes, BitRange range) {
  return bytes.substr(range.first / 8, range.last / 8 - range.first / 8 + 1);
}

}  // namespace

uint64_t count_set_bits(std::string_view bytes, BitRange range) {
  const std::string_view covered = bytes_of_range(bytes, range);
  const auto before = static_cast<uint8_t>(covered.front() & ~(0xFF >> range.first % 8));
  const auto after = static_cast<uint8_t>(covered.back() & (0x7F >> range.last % 8));
  const uint64_t all = PERIGEE_HAS_VECTOR_POPCOUNT ? count_bits_by_line(covered) : count_bits_by_adding(covered);
  return all - static_cast<uint64_t>(std::popcount(before) + std::popcount(after));
}

std::optional<uint64_t> find_bit(std::string_view bytes, BitRange range, bool wanted) {
  const std::string_view covered = bytes_of_range(bytes, range);
  const uint8_t filler = wanted ? 0 : 0xFF;
  size_t at = 0;
  auto hits = static_cast<uint8_t>((covered[0] ^ filler) & (0xFF >> range.first % 8));
  if (hits == 0) {
    at = 1 + count_leading_filler(covered.substr(1), filler);
    if (at == covered.size()) return std::nullopt;
    hits = static_cast<uint8_t>(covered[at] ^ filler);
  }
  const uint64_t position = (range.first / 8 + at) * 8 + static_cast<uint64_t>(std::countl_zero(hits));
  return position <= range.last ? std::optional(position) : std::nullopt;
}

void combine_bits(BitOperator op, std::span<const std::string_view> sources, std::span<char> result) {
  for (size_t offset = 0; offset < result.size(); offset += BitBlock::kSize) {
    BitBlock{result.subspan(offset, std::min(BitBlock::kSize, result.size() - offset)), offset}.combine(op, sources);
  }
}

}  // namespace perigee
