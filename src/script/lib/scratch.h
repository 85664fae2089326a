#pragma once

#include <cstddef>
#include <new>
#include <span>
#include <string_view>

#include "base/bytes.h"
#include "script/run_guard.h"

namespace perigee::script::lib {

// The working buffer of one library call. It starts on the C stack, so most calls allocate nothing. It grows through
// the state's allocator, so it counts against the script's limit even when calls nest, as they do in string.gsub.
class Scratch {
 public:
  explicit Scratch(lua_State* lua) : lua_(lua) {}
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    if (begin_ != first_block_) release();
  }

  char* data() { return begin_; }
  size_t size() const { return static_cast<size_t>(end_ - begin_); }
  std::string_view view() const { return {begin_, size()}; }

  // Returns the back, with room for `count` bytes after it. commit() keeps what was written there.
  char* prepare(size_t count) {
    if (static_cast<size_t>(limit_ - end_) < count) [[unlikely]]
      grow(count);
    return end_;
  }
  void commit(char* new_end) { end_ = new_end; }

  void append(std::string_view bytes) { commit(copy_bytes(prepare(bytes.size()), bytes)); }
  void append(char byte) {
    char* const back = prepare(1);
    *back = byte;
    commit(back + 1);
  }
  void append(size_t count, char byte) {
    char* const back = prepare(count);
    std::memset(back, byte, count);
    commit(back + count);
  }
  void clear() { end_ = begin_; }

  // For a buffer that holds nothing but plain structs of one type.
  template <typename T, typename... Fields>
  T& emplace(Fields... fields) {
    char* const place = prepare(sizeof(T));
    commit(place + sizeof(T));
    return *new (place) T{fields...};
  }
  template <typename T>
  std::span<T> elements() {
    return {reinterpret_cast<T*>(begin_), size() / sizeof(T)};
  }

  // Pushes the contents as a string, and returns 1 for the caller to return.
  int push_result() const {
    push(lua_, view());
    return 1;
  }

 private:
  static constexpr size_t kFirstBlockSize = 2048;

  size_t capacity() const { return static_cast<size_t>(limit_ - begin_); }
  void grow(size_t count);
  void release();

  lua_State* lua_;
  char* begin_ = first_block_;
  char* end_ = first_block_;
  char* limit_ = first_block_ + kFirstBlockSize;
  alignas(std::max_align_t) char first_block_[kFirstBlockSize];
};

// Visits a text of any size in slices, and polls between them.
template <typename Visit>
void for_each_slice(lua_State* lua, std::string_view text, Visit visit) {
  constexpr size_t kSliceSize = size_t{64} * 1024;
  for (; text.size() > kSliceSize; text.remove_prefix(kSliceSize)) {
    visit(text.substr(0, kSliceSize));
    RunGuard::of(lua).poll(lua);
  }
  visit(text);
}

}  // namespace perigee::script::lib
