#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <string_view>

namespace perigee::replication {

// A place in the stream: the number of bytes that come before it.
using Offset = int64_t;
// Of those that come from outside. It leaves the stream room to grow.
inline constexpr Offset kLargestOffset = INT64_MAX / 2;

// The recent end of the stream, in one copy. Every replica is sent its bytes straight from here.
class Backlog {
 public:
  Offset begin() const { return begin_; }
  Offset end() const { return end_; }
  bool reaches(Offset offset) const { return offset >= begin_ && offset <= end_; }
  size_t memory() const { return blocks_.size() * kBlockSize; }

  void append(std::string_view bytes);
  // As much as lies in one piece from an offset that it reaches. Empty only at the end.
  std::string_view piece_at(Offset offset) const;

  void discard_before(Offset offset);
  // Drops everything, and goes on from there.
  void restart_at(Offset offset);

 private:
  // Large enough that what a turn of the event loop adds is usually sent by one system call.
  static constexpr size_t kBlockSize = 256 * 1024;
  using Block = std::unique_ptr<char[]>;

  std::deque<Block> blocks_;
  Block spare_;
  Offset base_ = 0;  // of the first block's first byte
  Offset begin_ = 0;
  Offset end_ = 0;
};

}  // namespace perigee::replication
