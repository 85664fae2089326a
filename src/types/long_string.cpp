#include "types/long_string.h"

#include "base/bytes.h"

namespace perigee {

LongString::LongString(std::string_view bytes) {
  set_size(bytes.size());
  copy_bytes(data(), bytes);
}

LongString LongString::to_be_filled(size_t size) {
  LongString string;
  string.set_size(size);
  return string;
}

// Size classes grow geometrically, so appending takes amortised constant time.
void LongString::set_size(size_t new_size) {
  const size_t block_size = allocation_size(sizeof(Header) + new_size);
  if (block_size != bytes()) header_ = static_cast<Header*>(reallocate(header_, block_size));
  *header_ = {new_size, block_size};
}

bool LongString::try_overwrite(std::string_view text) {
  if (allocation_size(sizeof(Header) + text.size()) != bytes()) return false;
  std::memmove(data(), text.data(), text.size());
  header_->size = text.size();
  return true;
}

void LongString::resize(size_t new_size) {
  const size_t old_size = size();
  set_size(new_size);
  if (new_size > old_size) std::memset(data() + old_size, 0, new_size - old_size);
}

}  // namespace perigee
