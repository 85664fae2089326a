#pragma once

#include <array>
#include <cstddef>
#include <utility>

namespace perigee::rdb {

// Holds each item back while the next few arrive, which gives a prefetch for it time to land.
template <typename Item>
class DelayLine {
 public:
  void push(Item item, const auto& use) {
    if (pushed_ - used_ == kDepth) use(std::move(items_[used_++ % kDepth]));
    items_[pushed_++ % kDepth] = std::move(item);
  }

  void drain(const auto& use) {
    while (used_ != pushed_) use(std::move(items_[used_++ % kDepth]));
  }

 private:
  static constexpr size_t kDepth = 16;

  std::array<Item, kDepth> items_{};
  size_t pushed_ = 0;
  size_t used_ = 0;
};

}  // namespace perigee::rdb
