#pragma once

#include <algorithm>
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
    untouched_ = std::min(untouched_, spare_.size());
  }

  void reclaim_if_empty(Buffer& buffer) {
    if (!buffer.empty() || buffer.capacity() == 0) return;
    Buffer taken = std::move(buffer);
    if (spare_.size() < kMostSpares && taken.capacity() <= kLargestSpare) spare_.push_back(std::move(taken));
  }

  // Frees those that nobody has borrowed since the last call.
  void trim() {
    spare_.erase(spare_.begin(), spare_.begin() + static_cast<ptrdiff_t>(untouched_));
    untouched_ = spare_.size();
  }

 private:
  static constexpr size_t kMostSpares = 64;
  static constexpr size_t kLargestSpare = 4 << 20;

  std::vector<Buffer> spare_;
  size_t untouched_ = 0;  // at the bottom of the stack
};

}  // namespace perigee
