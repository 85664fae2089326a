#include "types/counted_tree.h"

#include <gtest/gtest.h>

#include <vector>

#include "base/random.h"

namespace perigee::test {
namespace {

struct TreeNumber {
  uint64_t value;

  uint64_t key() const { return value; }
  bool operator==(const TreeNumber&) const = default;
};

// Nodes of five items, so that a few thousand make a deep tree.
using NarrowTree = CountedTree<TreeNumber, 64>;

bool holds_exactly(const NarrowTree& tree, const std::vector<uint64_t>& model) {
  auto forward = tree.begin();
  auto backward = tree.at(model.size() - 1);
  for (size_t i = 0; i < model.size(); ++i, ++forward, --backward) {
    if (forward->value != model[i] || backward->value != model[model.size() - 1 - i]) return false;
    if (tree.at(i) != forward || tree.rank_of({model[i]}) != i) return false;
  }
  return !forward && !backward && tree.size() == model.size();
}

TEST(CountedTree, FollowsASortedVector) {
  Random random(1);
  NarrowTree tree;
  std::vector<uint64_t> model;
  for (uint64_t step = 0; step < 20'000; ++step) {
    const bool shrinking = step % 10'000 > 6'000;
    if (!model.empty() && random.below(4) < (shrinking ? 3 : 1)) {
      const size_t rank = random.below(model.size());
      const size_t count =
          std::min<size_t>(random.below(100) == 0 ? random.below(shrinking ? 300 : 30) : 1, model.size() - rank);
      tree.erase(rank, count);
      model.erase(model.begin() + rank, model.begin() + rank + count);
    } else {
      const uint64_t choices[] = {random.next() >> 1, UINT64_MAX / 2 + step, 20'000 - step};
      const uint64_t value = choices[random.below(3)];
      const auto [rank, next] = tree.partition_point([value](uint64_t other) { return other < value; });
      const auto expected = std::lower_bound(model.begin(), model.end(), value);
      ASSERT_TRUE(rank == static_cast<size_t>(expected - model.begin()) && next == tree.at(rank)) << step;
      tree.insert(rank, {value});
      model.insert(expected, value);
    }
    ASSERT_TRUE(step % 500 != 0 || holds_exactly(tree, model)) << step;
  }
  tree.erase(0, tree.size());
  EXPECT_EQ(tree.bytes(), 0);
}

TEST(CountedTree, FillsItsNodesInOrderAndJoinsThemWhenSparse) {
  constexpr size_t kCount = 20'000;
  CountedTree<TreeNumber> tree;
  for (uint64_t i = 0; i < kCount; ++i) tree.push_back({i});
  EXPECT_LT(tree.bytes(), kCount * 10);
  for (size_t rank = 0; rank < tree.size(); ++rank) tree.erase(rank, 19);
  EXPECT_LT(tree.bytes(), tree.size() * 32);
}

}  // namespace
}  // namespace perigee::test
