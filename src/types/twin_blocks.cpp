#include "types/twin_blocks.h"

#include <cstdint>
#include <utility>

namespace perigee {

void TwinBlocks::Vacancy::join(Vacancy*& list) {
  link = &list;
  next = std::exchange(list, this);
  if (next != nullptr) next->link = &next;
}

void TwinBlocks::Vacancy::leave() const {
  if (link != nullptr) *link = next;
  if (next != nullptr) next->link = link;
}

void* TwinBlocks::take(size_t size) {
  if (!is_twin(size)) return allocate(size);
  if (Vacancy* const vacancy = list_for(size)) {
    vacancy->leave();
    return vacancy;
  }
  auto* const pair = static_cast<char*>(allocate(2 * block_size(size)));
  (new (pair + block_size(size)) Vacancy)->join(list_for(size));
  return pair;
}

void TwinBlocks::give_back(void* block, size_t size) {
  if (Vacancy* const vacancy = vacate(block, size)) vacancy->join(list_for(size));
}

TwinBlocks::Vacancy* TwinBlocks::vacate(void* block, size_t size) {
  if (is_twin(size)) {
    // An allocation is aligned to sixteen bytes, so its second half is not.
    const bool is_first = reinterpret_cast<uintptr_t>(block) % 16 == 0;
    char* const twin = static_cast<char*>(block) + (is_first ? 1 : -1) * static_cast<ptrdiff_t>(block_size(size));
    if (*twin != 0) return new (block) Vacancy;
    std::launder(reinterpret_cast<Vacancy*>(twin))->leave();
    if (!is_first) block = twin;
  }
  deallocate(block);
  return nullptr;
}

}  // namespace perigee
