#pragma once

// Small blocks in steps of eight bytes. The allocator's steps are sixteen, so a block of 24, 40 or 56 bytes is half of
// an allocation that it shares with a twin, and which is freed when both have gone. A half whose twin is in use waits
// in a list for the next request. Any other size goes straight to the allocator.
//
// The first byte of a twin must not be zero while it is in use, and this object must outlive its blocks.

#include <cstddef>

#include "base/memory.h"

namespace perigee {

class TwinBlocks {
 public:
  TwinBlocks() = default;
  TwinBlocks(const TwinBlocks&) = delete;
  TwinBlocks& operator=(const TwinBlocks&) = delete;

  static constexpr size_t block_size(size_t size) { return allocation_size(size) - (is_twin(size) ? 8 : 0); }

  void* take(size_t size);
  void give_back(void* block, size_t size);
  // Likewise, for when no more will be taken.
  static void discard(void* block, size_t size) { vacate(block, size); }

 private:
  struct Vacancy {
    char zero = 0;
    Vacancy* next = nullptr;
    Vacancy** link = nullptr;  // what points to it, if it is in a list

    void join(Vacancy*& list);
    void leave() const;
  };

  static constexpr bool is_twin(size_t size) { return size > 16 && size < 64 && (size - 1) % 16 < 8; }
  // Null if the memory went back to the allocator.
  static Vacancy* vacate(void* block, size_t size);
  Vacancy*& list_for(size_t size) { return lists_[size / 16 - 1]; }

  Vacancy* lists_[3] = {};
};

}  // namespace perigee
