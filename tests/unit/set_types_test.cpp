// Sets, sorted sets and streams, each against a model made of standard containers.

#include <gtest/gtest.h>

#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/text.h"
#include "types/set.h"
#include "types/sorted_set.h"
#include "types/stream.h"

namespace perigee::test {
namespace {

struct SetShape {
  std::string_view prefix;
  uint64_t pool;
  int64_t scale;
  std::string_view encoding;
};

TEST(SetModel, AgreesInEveryForm) {
  const std::string long_prefix(300, 'x');
  const SetShape shapes[] = {{"", 512, 1, "intset"},
                             {"", 400, 1'000, "intset"},
                             {"", 400, int64_t{1} << 50, "intset"},
                             {"m", 128, 1, "listpack"},
                             {"m", 400, 1, "hashtable"},
                             {"", 2'000, 1, "hashtable"},
                             {long_prefix, 20, 1, "hashtable"},
                             // Lengths on both sides of those that share an allocation.
                             {"fourteen bytes", 400, 1, "hashtable"},
                             {"twenty-one bytes long", 400, 1, "hashtable"},
                             {std::string_view(long_prefix).substr(0, 30), 400, 1, "hashtable"},
                             {std::string_view(long_prefix).substr(0, 53), 400, 1, "hashtable"}};
  Random random(2);
  for (const auto& [prefix, pool, scale, encoding] : shapes) {
    Set set;
    std::set<std::string> model;
    for (int step = 0; step < 2'000; ++step) {
      const std::string member = concat(prefix, (static_cast<int64_t>(random.below(pool)) - 10) * scale);
      const Set::Place place = set.find(member);
      ASSERT_EQ(place.found, model.contains(member));
      if (place.found && random.below(2) == 0) {
        set.erase(place);
        model.erase(member);
      } else {
        ASSERT_EQ(set.add(member, random), model.insert(member).second);
      }
    }
    std::set<std::string> copied;
    set.clone(random).for_each([&](std::string_view member) { copied.emplace(member); });
    EXPECT_TRUE(copied == model && set.size() == model.size() && set.encoding() == encoding) << pool << " " << encoding;
  }
}

using ScoredList = std::vector<std::pair<double, std::string>>;

ScoredList list_range(const SortedSet& set, size_t first, size_t count, bool reversed) {
  ScoredList listed;
  set.for_range(first, count, reversed,
                [&](std::string_view member, double score) { listed.emplace_back(score, member); });
  return listed;
}

void change_sorted_set(SortedSet& set, ScoredList& model, Random& random, uint64_t pool) {
  const std::string member = concat("m", random.below(pool));
  const auto known = std::find_if(model.begin(), model.end(), [&](const auto& item) { return item.second == member; });
  const bool is_new = known == model.end();
  if (!is_new) {
    ASSERT_EQ(set.rank(set.find(member)), known - model.begin());
    model.erase(known);
    if (random.below(3) == 0) return set.erase(set.find(member));
  }
  const double score = random.below(2) == 0 ? static_cast<double>(random.below(9)) - 4 : random.fraction() - 0.5;
  ASSERT_EQ(set.set(member, score, random), is_new);
  const auto place =
      model.emplace(std::lower_bound(model.begin(), model.end(), std::pair(score, member)), score, member);
  ASSERT_EQ(set.count_below_score(score, true),
            std::find_if(place, model.end(), [&](auto& item) { return item.first > score; }) - model.begin());
}

TEST(SortedSetModel, AgreesPackedAndLarge) {
  Random random(3);
  for (const uint64_t pool : {100, 700}) {
    SortedSet set;
    ScoredList model;
    for (int round = 0; round < 8; ++round) {
      for (int step = 0; step < 300; ++step) ASSERT_NO_FATAL_FAILURE(change_sorted_set(set, model, random, pool));
      const size_t first = random.below(model.size());
      const size_t count = random.below(model.size() - first);
      const ScoredList part(model.begin() + first, model.begin() + first + count);
      ASSERT_TRUE(list_range(set, first, count, true) == ScoredList(part.rbegin(), part.rend()));
      if (!set.is_packed()) set.restore_range(first, set.cut_range(first, count));
      ASSERT_TRUE(list_range(set.clone(random), 0, set.size(), false) == model);
      set.erase_range(first, count);
      model.erase(model.begin() + first, model.begin() + first + count);
    }
    EXPECT_EQ(set.is_packed(), pool <= SortedSet::kMostPacked);
  }
}

TEST(SortedSetModel, ALargeSetStaysWithinItsMemoryBudget) {
  constexpr size_t kCount = 20'000;
  Random random(4);
  SortedSet set;
  for (size_t i = 0; i < kCount; ++i) set.set(concat("member:", 100'000'000 + i), random.fraction(), random);
  EXPECT_LT(set.bytes(), kCount * 58);
}

using EntryList = std::vector<std::pair<StreamId, std::vector<std::string>>>;

EntryList list_entries(const Stream& stream, StreamRange range, bool reversed) {
  EntryList listed;
  stream.for_range(range, reversed, [&](const StreamEntry& entry) {
    auto& fields = listed.emplace_back(entry.id, std::vector<std::string>()).second;
    entry.for_each_field([&](std::string_view name, std::string_view value) {
      fields.emplace_back(name);
      fields.emplace_back(value);
    });
    return true;
  });
  if (reversed) std::reverse(listed.begin(), listed.end());
  return listed;
}

TEST(StreamModel, AgreesThroughAppendsAndDeletions) {
  Random random(5);
  Stream stream;
  std::map<StreamId, std::vector<std::string>> model;
  for (uint64_t ms = 1; ms <= 1'500; ++ms) {
    const StreamId id{ms, random.below(2) == 0 ? 0 : random.next()};
    auto& fields = model[id] = {"name", std::string(random.below(50) == 0 ? 5'000 : random.below(20), 'v')};
    if (random.below(5) == 0) fields.insert(fields.begin(), {"other", ""});
    stream.append(id, std::vector<std::string_view>(fields.begin(), fields.end()));

    const StreamId victim{random.below(ms), 0};
    const auto place = stream.locate(victim);
    ASSERT_EQ(place.has_value(), model.erase(victim) == 1);
    if (place) stream.block(place->block).size() == 1 ? void(stream.take_block(place->block)) : stream.erase(*place, 1);
  }
  const Stream copy = stream.clone(random);
  EXPECT_TRUE(copy.size() == model.size() && copy.bytes() == stream.bytes());
  for (int round = 0; round < 60; ++round) {
    const StreamId first{random.below(1'550), 0};
    const StreamId last{first.ms + random.below(200), round % 3 == 0 ? UINT64_MAX : 0};
    const EntryList expected(model.lower_bound(first), model.upper_bound(last));
    ASSERT_TRUE(list_entries(copy, {first, last}, round % 2 == 0) == expected) << first.ms << " to " << last.ms;
  }
}

}  // namespace
}  // namespace perigee::test
