#pragma once

#include <bit>
#include <cstddef>
#include <cstdlib>
#include <new>

// Raw memory for containers that lay out their own bytes. These throw std::bad_alloc.
namespace perigee {

// What a request for `size` bytes really occupies: mimalloc's size classes, four to each doubling. Containers count
// their memory with this, and grow into the slack.
constexpr size_t allocation_size(size_t size) {
  const size_t step = size <= 128 ? 16 : std::bit_floor(size - 1) / 4;
  return (size + step - 1) & ~(step - 1);
}

inline void* reallocate(void* block, size_t size) {
  void* const moved = std::realloc(block, size);
  if (moved == nullptr) throw std::bad_alloc();
  return moved;
}

inline void* allocate(size_t size) {
  void* const block = std::malloc(size);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

inline void deallocate(void* block) { std::free(block); }

}  // namespace perigee
