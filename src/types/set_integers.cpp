#include "types/set_integers.h"

namespace perigee {

SetIntegers::SetIntegers(unsigned width)
    : tagged_(reinterpret_cast<uintptr_t>(new (allocate(allocation_size(sizeof(Header)))) Header{0, width}) + kTag) {}

size_t SetIntegers::lower_bound(int64_t value) const {
  if (size() == 0) return 0;
  // Without branches, which a search would mispredict half the time.
  size_t first = 0;
  for (size_t count = size(); count > 1; count -= count / 2) first += at(first + count / 2 - 1) < value ? count / 2 : 0;
  return first + (at(first) < value ? 1 : 0);
}

void SetIntegers::resize(size_t count) {
  if (block_size(count) != bytes())
    tagged_ = reinterpret_cast<uintptr_t>(reallocate(&header(), block_size(count))) + kTag;
  header().count = static_cast<uint32_t>(count);
}

void SetIntegers::insert(size_t index, int64_t value) {
  resize(size() + 1);
  char* const place = data() + index * width();
  std::memmove(place + width(), place, (size() - 1 - index) * width());
  std::memcpy(place, &value, std::min<size_t>(width(), sizeof(value)));
}

void SetIntegers::erase(size_t index) {
  char* const place = data() + index * width();
  std::memmove(place, place + width(), (size() - 1 - index) * width());
  resize(size() - 1);
}

}  // namespace perigee
