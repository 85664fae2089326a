#include "types/hyperloglog.h"

#include <gtest/gtest.h>

#include <vector>

#include "base/errors.h"
#include "base/random.h"

namespace perigee::test {
namespace {

std::string hyperloglog_of(int first, int count) {
  hyperloglog::Draft draft(std::nullopt);
  for (int i = first; i < first + count; ++i) draft.add(integer_text(i));
  return std::string(draft.finish());
}

TEST(HyperLogLog, AUnionIsTheSameAsAddingEverything) {
  for (const int count : {1, 300, 1000, 20'000}) {
    const std::string whole = hyperloglog_of(0, count * 2);
    hyperloglog::Union halves;
    halves.add(hyperloglog_of(0, count));
    halves.add(hyperloglog_of(count, count));
    EXPECT_TRUE(halves.encode(std::nullopt) == whole) << count;
    EXPECT_EQ(halves.count(), hyperloglog::count(whole));
    EXPECT_NEAR(halves.count(), count * 2, count * 0.05);
  }
}

TEST(HyperLogLog, RaisesTheLastDenseRegisterWithinTheValue) {
  std::string value = hyperloglog_of(0, 3000);
  const hyperloglog::Observation last{hyperloglog::kRegisterCount - 1, 51};
  const auto patch = hyperloglog::raise_dense(value, last).value_or(hyperloglog::Patch{});
  ASSERT_EQ(patch.offset + patch.size, value.size());
  value.replace(patch.offset, patch.size, patch.view());
  EXPECT_EQ(static_cast<uint8_t>(value.back()) >> 2, 51);
  EXPECT_FALSE(hyperloglog::raise_dense(value, last));
}

// Under AddressSanitizer this also shows that nothing is read or written out of bounds.
TEST(HyperLogLog, RefusesDamagedRunsHoweverItReadsThem) {
  const std::string sound = hyperloglog_of(0, 200);
  const auto is_refused = [](const auto& action) {
    try {
      action();
      return false;
    } catch (const CommandError& error) {
      return error.text().starts_with("INVALIDOBJ");
    }
  };
  Random random(1);
  int refused = 0;
  for (int round = 0; round < 500; ++round) {
    const auto random_offset = [&] {
      return hyperloglog::kHeaderSize + random.below(sound.size() - hyperloglog::kHeaderSize);
    };
    std::vector<char> bytes(sound.begin(), sound.end());
    bytes[random_offset()] = static_cast<char>(random.next());
    if (round % 2 == 0) bytes = {bytes.begin(), bytes.begin() + random_offset()};
    const std::string_view damaged(bytes.data(), bytes.size());

    const bool uncountable = is_refused([&] { hyperloglog::count(damaged); });
    ASSERT_EQ(is_refused([&] { hyperloglog::Union().add(damaged); }), uncountable);
    ASSERT_TRUE(!is_refused([&] { hyperloglog::Draft(damaged).add(integer_text(round)); }) || uncountable);
    refused += uncountable ? 1 : 0;
  }
  EXPECT_GT(refused, 450);
}

}  // namespace
}  // namespace perigee::test
