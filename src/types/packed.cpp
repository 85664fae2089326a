#include "types/packed.h"

namespace perigee {

inline char* Packed::put_element(char* out, std::string_view element) {
  if (element.size() < kLong) {
    *out = static_cast<char>(element.size());
    out = copy_bytes(out + 1, element);
    *out = static_cast<char>(element.size());
    return out + 1;
  }
  const auto size = static_cast<uint32_t>(element.size());
  *out = static_cast<char>(kLong);
  store(out + 1, size);
  out = copy_bytes(out + 5, element);
  store(out, size);
  out[4] = static_cast<char>(kLong);
  return out + 5;
}

// The capacity is not stored: it is always the size class that holds the contents.
inline void Packed::resize(size_t used, size_t count) {
  if (used == 0) return deallocate(std::exchange(header_, nullptr));
  if (block_size(used) != bytes()) header_ = static_cast<Header*>(reallocate(header_, block_size(used)));
  *header_ = {static_cast<uint32_t>(used), static_cast<uint32_t>(count)};
}

Packed::Offset Packed::seek(size_t index) const {
  Offset offset = 0;
  if (index <= size() / 2) {
    for (; index > 0; --index) offset = next(offset);
  } else {
    for (offset = end(); index < size(); ++index) offset = previous(offset);
  }
  return offset;
}

void Packed::splice(Offset offset, size_t count, std::span<const std::string_view> elements) {
  Offset tail = offset;
  for (size_t i = 0; i < count; ++i) tail = next(tail);
  size_t new_tail = offset;
  for (const auto element : elements) new_tail += footprint(element.size());

  const size_t tail_size = end() - tail;
  const size_t new_count = size() - count + elements.size();
  const bool grows = new_tail > tail;
  if (grows) resize(new_tail + tail_size, new_count);
  if (new_tail != tail && tail_size != 0) std::memmove(data() + new_tail, data() + tail, tail_size);
  if (!grows) resize(new_tail + tail_size, new_count);

  if (elements.empty()) return;
  char* out = data() + offset;
  for (const auto element : elements) out = put_element(out, element);
}

Packed Packed::copy_of(Offset begin, Offset end, size_t count) const {
  Packed copy;
  copy.resize(end - begin, count);
  if (count != 0) std::memcpy(copy.data(), data() + begin, end - begin);
  return copy;
}

Packed Packed::split(Offset offset) {
  size_t count = 0;
  for (Offset at = offset; at != end(); at = next(at)) ++count;
  Packed tail = copy_of(offset, end(), count);
  resize(offset, size() - count);
  return tail;
}

void Packed::append_all(const Packed& other) {
  if (other.empty()) return;
  const Offset offset = end();
  resize(size_t{offset} + other.end(), size() + other.size());
  std::memcpy(data() + offset, other.data(), other.end());
}

}  // namespace perigee
