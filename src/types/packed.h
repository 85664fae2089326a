#pragma once

// A sequence of byte strings in one allocation: a small collection, or one chunk of a long list or stream.
//
// Each element has its length at both ends, so the sequence can be walked either way: one byte for up to 254 bytes,
// otherwise 0xFF and four more. An element is named by its offset, which stays valid until something before it changes.
// Changes move the tail, so callers keep a sequence to a few kilobytes.

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>
#include <utility>

#include "base/bytes.h"
#include "base/memory.h"

namespace perigee {

class Packed {
 public:
  using Offset = uint32_t;

  Packed() = default;
  Packed(Packed&& other) noexcept : header_(std::exchange(other.header_, nullptr)) {}
  Packed& operator=(Packed&& other) noexcept {
    std::swap(header_, other.header_);
    return *this;
  }
  ~Packed() { deallocate(header_); }

  Packed clone() const { return copy_of(0, end(), size()); }

  size_t size() const { return header_ != nullptr ? header_->count : 0; }
  bool empty() const { return header_ == nullptr; }
  size_t bytes() const { return block_size(end()); }

  // The first element is at offset zero.
  Offset end() const { return header_ != nullptr ? header_->used : 0; }

  std::string_view at(Offset offset) const {
    const char* const element = data() + offset;
    const auto size = static_cast<uint8_t>(*element);
    if (size != kLong) return {element + 1, size};
    return {element + 5, load<uint32_t>(element + 1)};
  }
  Offset next(Offset offset) const { return offset + footprint(at(offset).size()); }
  Offset previous(Offset offset) const {
    const char* const last = data() + offset - 1;
    const auto size = static_cast<uint8_t>(*last);
    return offset - footprint(size != kLong ? size : load<uint32_t>(last - 4));
  }

  // The offset of the element at `index`, reached from the nearer end. end() for size().
  Offset seek(size_t index) const;

  // Looks at every `stride`-th element from the first. end() if none is equal.
  Offset find(std::string_view wanted, unsigned stride = 1) const {
    const Offset last = end();
    Offset offset = 0;
    while (offset != last && !equal_bytes(at(offset), wanted)) {
      for (unsigned i = 0; i < stride; ++i) offset = next(offset);
    }
    return offset;
  }

  // Replaces `count` elements at `offset`. The new ones must not be views into this sequence.
  void splice(Offset offset, size_t count, std::span<const std::string_view> elements);

  void insert(Offset offset, std::initializer_list<std::string_view> elements) { splice(offset, 0, elements); }
  void append(std::initializer_list<std::string_view> elements) { insert(end(), elements); }
  void replace(Offset offset, std::string_view element) { splice(offset, 1, {&element, 1}); }
  void erase(Offset offset, size_t count = 1) { splice(offset, count, {}); }

  // Removes and returns everything from `offset` on; append_all() is the reverse.
  Packed split(Offset offset);
  void append_all(const Packed& other);

  // How much an element of this size adds to end().
  static constexpr Offset footprint(size_t size) { return static_cast<Offset>(size + (size < kLong ? 2 : 10)); }

 private:
  static constexpr uint8_t kLong = 0xFF;

  struct Header {
    uint32_t used;
    uint32_t count;
  };

  static size_t block_size(size_t used) { return used != 0 ? allocation_size(sizeof(Header) + used) : 0; }
  static char* put_element(char* out, std::string_view element);

  char* data() const { return reinterpret_cast<char*>(header_ + 1); }
  Packed copy_of(Offset begin, Offset end, size_t count) const;
  void resize(size_t used, size_t count);

  Header* header_ = nullptr;
};

}  // namespace perigee
