#include "commands/bitmap/bit_strings.h"

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "base/random.h"

namespace perigee::test {
namespace {

bool bit_in(std::string_view bytes, uint64_t position) {
  return position / 8 < bytes.size() && (bytes[position / 8] & (0x80 >> position % 8)) != 0;
}

// All of one byte, but for some that are random.
std::string speckled_bytes(Random& random, size_t size, size_t specks) {
  std::string bytes(size, random.below(2) == 0 ? '\0' : '\xFF');
  for (; specks > 0 && size > 0; --specks) bytes[random.below(size)] = static_cast<char>(random.next());
  return bytes;
}

TEST(BitStrings, CountAndFindAgreeWithALoopOverBits) {
  Random random(1);
  for (int round = 0; round < 400; ++round) {
    const size_t size = 1 + random.below(round % 2 == 0 ? 4 : 1500);
    const std::string bytes = speckled_bytes(random, size, round % 3 == 0 ? size : 1);
    const uint64_t first = random.below(size * 8);
    const BitRange range{first, first + random.below(size * 8 - first)};
    uint64_t count = 0;
    std::optional<uint64_t> found[2];
    for (uint64_t position = range.last + 1; position-- > range.first;) {
      count += bit_in(bytes, position) ? 1 : 0;
      found[bit_in(bytes, position) ? 1 : 0] = position;
    }
    ASSERT_EQ(std::tuple(count_set_bits(bytes, range), find_bit(bytes, range, false), find_bit(bytes, range, true)),
              std::tuple(count, found[0], found[1]));
  }
}

bool expected_bit(BitOperator op, bool first, size_t others, size_t source_count) {
  const size_t all = others + (first ? 1 : 0);
  switch (op) {
    case BitOperator::kAnd: return all == source_count;
    case BitOperator::kOr: return all != 0;
    case BitOperator::kXor: return all % 2 != 0;
    case BitOperator::kNot: return !first;
    case BitOperator::kDiff: return first && others == 0;
    case BitOperator::kDiff1: return !first && others != 0;
    case BitOperator::kAndOr: return first && others != 0;
    case BitOperator::kOne: break;
  }
  return all == 1;
}

TEST(BitStrings, OperatorsAgreeWithTheirDefinitions) {
  Random random(2);
  for (int round = 0; round < 48; ++round) {
    const auto op = static_cast<BitOperator>(round % 8);
    std::vector<std::string> strings(op == BitOperator::kNot ? 1 : 2 + random.below(3));
    std::string result;
    for (std::string& string : strings) {
      const size_t size = random.below(round < 16 ? 10'000 : 100);
      string = speckled_bytes(random, size, size * 2);
      result.resize(std::max(result.size(), size), '?');
    }
    const std::vector<std::string_view> sources(strings.begin(), strings.end());
    combine_bits(op, sources, result);
    for (uint64_t position = 0; position < result.size() * 8; position += 3) {
      size_t others = 0;
      for (size_t i = 1; i < sources.size(); ++i) others += bit_in(sources[i], position) ? 1 : 0;
      ASSERT_EQ(bit_in(result, position), expected_bit(op, bit_in(sources[0], position), others, sources.size()))
          << "round " << round << ", bit " << position;
    }
  }
}

}  // namespace
}  // namespace perigee::test
