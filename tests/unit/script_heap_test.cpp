#include <gtest/gtest.h>

#include <cstring>

#include "base/random.h"
#include "script/heap.h"

namespace perigee::test {
namespace {

struct FilledBlock {
  char* data = nullptr;
  size_t size = 0;
  char fill = 0;

  bool holds_fill(size_t count) const {
    return count == 0 || (data[0] == fill && std::memcmp(data, data + 1, count - 1) == 0);
  }
};

TEST(ScriptHeap, BlocksKeepTheirContentsAndAddUp) {
  script::Heap heap;
  Random random(7);
  std::vector<FilledBlock> blocks(3000);
  size_t total = 0;
  for (int step = 0; step < 60'000; ++step) {
    FilledBlock& block = blocks[random.next() % blocks.size()];
    ASSERT_TRUE(block.holds_fill(block.size));
    // Phases of freeing empty whole pages, which other sizes then take over.
    const bool frees = random.next() % 10 < (step / 10'000 % 2 == 0 ? 1U : 9U);
    const size_t size = frees ? 0 : 1 + random.next() % (size_t{2} << random.next() % 15);
    if (size == 0) {
      if (block.size != 0) heap.release(block.data, block.size);
    } else {
      block.data =
          static_cast<char*>(block.size != 0 ? heap.resize(block.data, block.size, size) : heap.allocate(size));
      ASSERT_EQ(reinterpret_cast<uintptr_t>(block.data) % alignof(std::max_align_t), 0U);
      ASSERT_TRUE(block.holds_fill(std::min(block.size, size)));
      block.fill = static_cast<char>(1 + step % 100);
      std::memset(block.data, block.fill, size);
    }
    total += size - std::exchange(block.size, size);
    ASSERT_EQ(heap.used(), total);
    if (step % 5000 == 0) heap.trim();
  }
}

}  // namespace
}  // namespace perigee::test
