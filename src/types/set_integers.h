#pragma once

// The form of a small set whose members are all integers: a sorted array of two, four or eight bytes each, in one
// allocation.

#include <cstddef>
#include <cstdint>
#include <utility>

#include "base/bytes.h"
#include "base/memory.h"

namespace perigee {

class SetIntegers {
 public:
  // Set in the one word that this object is, so that a union can tell it from a PackedOr.
  static constexpr uintptr_t kTag = 2;

  // Empty, for values that take `width` bytes.
  explicit SetIntegers(unsigned width);
  SetIntegers(const SetIntegers&) = delete;
  SetIntegers& operator=(const SetIntegers&) = delete;
  ~SetIntegers() { deallocate(&header()); }

  static unsigned width_of(int64_t value) {
    return std::in_range<int16_t>(value) ? 2 : std::in_range<int32_t>(value) ? 4 : 8;
  }

  size_t size() const { return header().count; }
  unsigned width() const { return header().width; }
  size_t bytes() const { return block_size(size()); }

  int64_t at(size_t index) const {
    const char* const value = data() + index * width();
    return width() == 2 ? load<int16_t>(value) : width() == 4 ? load<int32_t>(value) : load<int64_t>(value);
  }
  // The index of the first value that is not smaller.
  size_t lower_bound(int64_t value) const;

  // The value must fit the width, and belong at `index`.
  void insert(size_t index, int64_t value);
  void erase(size_t index);

 private:
  struct Header {
    uint32_t count;
    uint32_t width;
  };

  Header& header() const { return *reinterpret_cast<Header*>(tagged_ - kTag); }
  char* data() const { return reinterpret_cast<char*>(&header() + 1); }
  size_t block_size(size_t count) const { return allocation_size(sizeof(Header) + count * width()); }
  void resize(size_t count);

  uintptr_t tagged_;
};

}  // namespace perigee
