#pragma once

#include <cstddef>
#include <string_view>
#include <utility>

#include "base/bytes.h"
#include "base/memory.h"

namespace perigee {

// A queue of bytes in one block: written at the back, consumed from the front, never zero-filled.
class Buffer {
 public:
  Buffer() = default;
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    Buffer(std::move(other)).swap(*this);
    return *this;
  }
  ~Buffer() { deallocate(block_); }

  char* data() { return begin_; }
  std::string_view view() const { return {begin_, size()}; }
  size_t size() const { return static_cast<size_t>(end_ - begin_); }
  bool empty() const { return begin_ == end_; }
  size_t capacity() const { return static_cast<size_t>(limit_ - block_); }
  size_t room() const { return static_cast<size_t>(limit_ - end_); }

  // Returns the back, with room for `count` bytes after it. commit() keeps what was written there.
  char* prepare(size_t count) {
    if (room() < count) make_room(count);
    return end_;
  }
  void commit(char* new_end) { end_ = new_end; }

  void append(std::string_view bytes) { commit(copy_bytes(prepare(bytes.size()), bytes)); }
  void push_back(char byte) {
    *prepare(1) = byte;
    ++end_;
  }
  void insert(size_t offset, std::string_view bytes);
  void truncate(size_t new_size) { end_ = begin_ + new_size; }
  void clear() { begin_ = end_ = block_; }

  void consume(size_t count) {
    begin_ += count;
    if (empty()) clear();
  }

  void swap(Buffer& other) noexcept {
    std::swap(block_, other.block_);
    std::swap(begin_, other.begin_);
    std::swap(end_, other.end_);
    std::swap(limit_, other.limit_);
  }

 private:
  void make_room(size_t count);

  char* block_ = nullptr;
  char* begin_ = nullptr;
  char* end_ = nullptr;
  char* limit_ = nullptr;
};

}  // namespace perigee
