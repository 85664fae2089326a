#pragma once

#include <vector>

#include "base/buffer.h"

namespace perigee {

// Connections borrow buffers only while they hold bytes. So an idle one has none, and busy ones share a few that stay
// in the processor's cache.
class BufferPool {
 public:
  void lend(Buffer& buffer) {
    if (buffer.capacity() != 0 || spare_.empty()) return;
    buffer.swap(spare_.back());
    spare_.pop_back();
  }

  void reclaim_if_empty(Buffer& buffer) {
    if (!buffer.empty() || buffer.capacity() == 0) return;
    Buffer taken = std::move(buffer);
    if (spare_.size() < kMostSpares && taken.capacity() <= kLargestSpare) spare_.push_back(std::move(taken));
  }

  void clear() { spare_.clear(); }

 private:
  static constexpr size_t kMostSpares = 64;
  static constexpr size_t kLargestSpare = 4 << 20;

  std::vector<Buffer> spare_;
};

}  // namespace perigee
