#pragma once

// The memory of one Lua state. Lua says how large a block is when it frees it, so small blocks need no header: each
// aligned page holds blocks of one size, and has a free list of its own. A page that empties can serve another size or
// go back to the system. Destroying the heap frees everything in it without visiting a single Lua object.

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/bytes.h"
#include "base/memory.h"

namespace perigee::script {

class Heap {
 public:
  Heap();
  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;
  ~Heap();

  // The sum of the sizes that were asked for.
  size_t used() const { return used_; }

  // These two return null if the system has no memory. Sizes are above zero.
  void* allocate(size_t size) {
    void* const block = size <= kLargestSmall ? allocate_small(class_of(size)) : resize_large(nullptr, size);
    if (block != nullptr) used_ += size;
    return block;
  }
  void* resize(void* block, size_t old_size, size_t size);

  void release(void* block, size_t size) {
    used_ -= size;
    if (size > kLargestSmall) return release_large(block);
    Page& page = *reinterpret_cast<Page*>(reinterpret_cast<uintptr_t>(block) & ~(kPageSize - 1));
    page.free = new (block) FreeBlock{page.free};
    if (--page.live == 0 || !page.listed) [[unlikely]]
      refile(page);
  }

  // Gives empty pages back to the system.
  void trim();

 private:
  static constexpr size_t kPageSize = size_t{64} * 1024;
  static constexpr size_t kGranule = 16;
  static constexpr size_t kLargestClass = 8192;
  static constexpr size_t kClassCount = 32;
#ifdef __SANITIZE_ADDRESS__
  // The sanitizer can watch only blocks that come from malloc.
  static constexpr size_t kLargestSmall = 64;
#else
  static constexpr size_t kLargestSmall = kLargestClass;
#endif

  struct FreeBlock {
    FreeBlock* next;
  };

  struct alignas(64) Page {
    FreeBlock* free = nullptr;
    uint32_t live = 0;
    bool listed = false;  // among the pages of its class that may have room
    uint8_t size_class = 0;
    uint32_t carved = sizeof(Page);  // the rest has never been touched
    Page* previous = nullptr;
    Page* next = nullptr;
  };

  // Comes before each block that is too large for a page.
  struct alignas(std::max_align_t) Large {
    Large* previous;
    Large* next;
    size_t size;
  };

  struct Classes {
    std::array<uint8_t, kLargestClass / kGranule + 1> by_granules;
    std::array<uint32_t, kClassCount> block_size;
  };

  static constexpr Classes kClasses = [] {
    Classes classes{.block_size = {kGranule}};
    uint8_t index = 0;
    for (size_t granules = 1; granules < classes.by_granules.size(); ++granules) {
      const auto size = static_cast<uint32_t>(allocation_size(granules * kGranule));
      if (size != classes.block_size[index]) classes.block_size[++index] = size;
      classes.by_granules[granules] = index;
    }
    return classes;
  }();

  static uint8_t class_of(size_t size) { return kClasses.by_granules[(size + kGranule - 1) / kGranule]; }

  void* allocate_small(uint8_t size_class) {
    Page* page = with_room_[size_class];
    if (page == nullptr || page->free == nullptr) [[unlikely]] {
      page = find_room(size_class);
      if (page == nullptr) return nullptr;
    }
    FreeBlock* const block = page->free;
    page->free = block->next;
    // It was freed a whole cycle of the collector ago.
    prefetch_line(page->free);
    ++page->live;
    return block;
  }

  Page* find_room(uint8_t size_class);
  static bool carve(Page& page);
  bool map_region();
  void list(Page& page);
  void unlist(Page& page);
  void refile(Page& page);

  void* resize_large(void* block, size_t size);
  void release_large(void* block);

  size_t used_ = 0;
  std::array<Page*, kClassCount> with_room_{};
  std::vector<void*> regions_;
  // The first `cold_pages_` of these take no memory.
  std::vector<void*> empty_pages_;
  size_t cold_pages_ = 0;
  Large large_;  // the head of a ring
};

}  // namespace perigee::script
