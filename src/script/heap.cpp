#include "script/heap.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

namespace perigee::script {
namespace {

constexpr size_t kRegionSize = size_t{1} << 20;
constexpr size_t kMostWarmPages = 256;
// Below this, malloc is likely to use a freed block again soon.
constexpr size_t kSmallestReturnedBlock = size_t{32} << 20;

uintptr_t round_up_to(uintptr_t address, size_t alignment) { return (address + alignment - 1) & ~(alignment - 1); }

// Drops the contents of the system's pages that lie wholly inside a block.
void return_to_system(void* block, size_t size) {
  const auto system_page = static_cast<size_t>(getpagesize());
  const auto address = reinterpret_cast<uintptr_t>(block);
  const uintptr_t first = round_up_to(address, system_page);
  const uintptr_t end = (address + size) & ~(system_page - 1);
  if (first < end) madvise(reinterpret_cast<void*>(first), end - first, MADV_DONTNEED);
}

}  // namespace

Heap::Heap() : large_{&large_, &large_, 0} {}

Heap::~Heap() {
  for (Large* large = large_.next; large != &large_;) {
    Large* const next = large->next;
    return_to_system(large + 1, large->size);
    std::free(large);
    large = next;
  }
  for (void* const region : regions_) munmap(region, kRegionSize);
}

void* Heap::resize(void* block, size_t old_size, size_t size) {
  const bool stays_large = std::min(old_size, size) > kLargestSmall;
  if (stays_large || (std::max(old_size, size) <= kLargestSmall && class_of(old_size) == class_of(size))) {
    if (stays_large) block = resize_large(block, size);
    if (block != nullptr) used_ += size - old_size;
    return block;
  }
  void* const moved = allocate(size);
  if (moved == nullptr) return nullptr;
  std::memcpy(moved, block, std::min(old_size, size));
  release(block, old_size);
  return moved;
}

void Heap::trim() {
  for (; cold_pages_ < empty_pages_.size(); ++cold_pages_) return_to_system(empty_pages_[cold_pages_], kPageSize);
}

Heap::Page* Heap::find_room(uint8_t size_class) {
  while (Page* const page = with_room_[size_class]) {
    if (page->free != nullptr || carve(*page)) return page;
    unlist(*page);
  }
  if (empty_pages_.empty() && !map_region()) return nullptr;
  Page* const page = new (empty_pages_.back()) Page{.size_class = size_class};
  empty_pages_.pop_back();
  cold_pages_ = std::min(cold_pages_, empty_pages_.size());
  list(*page);
  carve(*page);
  return page;
}

// A few blocks at a time, so that a page which is little used takes little memory.
bool Heap::carve(Page& page) {
  constexpr size_t kBytesAtOnce = 2048;
  const size_t block_size = kClasses.block_size[page.size_class];
  const size_t count = std::min(kBytesAtOnce / block_size + 1, (kPageSize - page.carved) / block_size);
  char* const first = reinterpret_cast<char*>(&page) + page.carved;
  for (size_t i = count; i-- > 0;) page.free = new (first + i * block_size) FreeBlock{page.free};
  page.carved += static_cast<uint32_t>(count * block_size);
  return count != 0;
}

bool Heap::map_region() {
  // With room for every page, freeing a block never has to allocate.
  try {
    regions_.reserve(std::bit_ceil(regions_.size() + 1));
    empty_pages_.reserve(regions_.capacity() * (kRegionSize / kPageSize));
  } catch (const std::bad_alloc&) {
    return false;
  }
  void* const region = mmap(nullptr, kRegionSize, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (region == MAP_FAILED) return false;
  regions_.push_back(region);
  const auto start = reinterpret_cast<uintptr_t>(region);
  for (uintptr_t page = round_up_to(start, kPageSize); page + kPageSize <= start + kRegionSize; page += kPageSize) {
    empty_pages_.push_back(reinterpret_cast<void*>(page));
  }
  cold_pages_ = empty_pages_.size();
  return true;
}

void Heap::list(Page& page) {
  Page*& first = with_room_[page.size_class];
  page.previous = nullptr;
  page.next = first;
  page.listed = true;
  if (first != nullptr) first->previous = &page;
  first = &page;
}

void Heap::unlist(Page& page) {
  (page.previous != nullptr ? page.previous->next : with_room_[page.size_class]) = page.next;
  if (page.next != nullptr) page.next->previous = page.previous;
  page.listed = false;
}

// After a block has come back to a page that was full, or is now empty.
void Heap::refile(Page& page) {
  if (!page.listed) list(page);
  const bool is_last_of_its_class = page.previous == nullptr && page.next == nullptr;
  if (page.live != 0 || is_last_of_its_class) return;
  unlist(page);
  empty_pages_.push_back(&page);
  if (empty_pages_.size() - cold_pages_ > kMostWarmPages) return_to_system(empty_pages_[cold_pages_++], kPageSize);
}

void* Heap::resize_large(void* block, size_t size) {
  if (size > PTRDIFF_MAX) return nullptr;
  Large* const old = block != nullptr ? static_cast<Large*>(block) - 1 : nullptr;
  auto* const large = static_cast<Large*>(std::realloc(old, sizeof(Large) + size));
  if (large == nullptr) return nullptr;
  if (block == nullptr) *large = {&large_, large_.next, 0};
  large->size = size;
  large->previous->next = large;
  large->next->previous = large;
  return large + 1;
}

void Heap::release_large(void* block) {
  Large* const large = static_cast<Large*>(block) - 1;
  large->previous->next = large->next;
  large->next->previous = large->previous;
  if (large->size >= kSmallestReturnedBlock) return_to_system(block, large->size);
  std::free(large);
}

}  // namespace perigee::script
