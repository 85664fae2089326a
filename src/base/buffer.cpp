#include "base/buffer.h"

#include <algorithm>
#include <cstring>

namespace perigee {

void Buffer::insert(size_t offset, std::string_view bytes) {
  prepare(bytes.size());
  std::memmove(begin_ + offset + bytes.size(), begin_ + offset, size() - offset);
  copy_bytes(begin_ + offset, bytes);
  end_ += bytes.size();
}

void Buffer::make_room(size_t count) {
  constexpr size_t kSmallestBlock = 256;
  const size_t used = size();
  const auto consumed = static_cast<size_t>(begin_ - block_);
  // Sliding down must free at least as much as it moves, or a long queue would take quadratic time.
  if (consumed >= used && consumed + room() >= count) {
    std::memmove(block_, begin_, used);
    begin_ = block_;
  } else {
    const size_t wanted = allocation_size(std::max({kSmallestBlock, consumed + used + count, capacity() * 2}));
    block_ = static_cast<char*>(reallocate(block_, wanted));
    begin_ = block_ + consumed;
    limit_ = block_ + wanted;
  }
  end_ = begin_ + used;
}

}  // namespace perigee
