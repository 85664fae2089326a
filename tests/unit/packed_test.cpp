#include "types/packed.h"

#include <gtest/gtest.h>

#include "base/random.h"

namespace perigee::test {
namespace {

TEST(Packed, AgreesWithAVectorInBothDirections) {
  Packed packed;
  std::vector<std::string> model;
  Random random(1);
  for (int step = 0; step < 2000; ++step) {
    const size_t index = random.below(model.size() + 1);
    const size_t removed = random.below(std::min<size_t>(model.size() - index, 2) + 1);
    // Lengths on both sides of the change of format.
    const std::string element(random.below(2) == 0 ? random.below(4) : 253 + random.below(4), static_cast<char>(step));
    const std::vector<std::string_view> added(random.below(3), element);
    packed.splice(packed.seek(index), removed, added);
    model.insert(model.erase(model.begin() + index, model.begin() + index + removed), added.size(), element);
    packed.append_all(packed.split(packed.seek(random.below(model.size() + 1))));

    std::vector<std::string> forward;
    std::vector<std::string> backward;
    for (Packed::Offset at = 0; at != packed.end(); at = packed.next(at)) forward.emplace_back(packed.at(at));
    for (Packed::Offset at = packed.end(); at != 0;)
      backward.emplace(backward.begin(), packed.at(at = packed.previous(at)));
    ASSERT_EQ(forward, model);
    ASSERT_EQ(backward, model);
    ASSERT_EQ(packed.size(), model.size());
  }
}

}  // namespace
}  // namespace perigee::test
