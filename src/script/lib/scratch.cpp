#include "script/lib/scratch.h"

#include <algorithm>

namespace perigee::script::lib {
namespace {

char* resize_block(lua_State* lua, char* block, size_t old_size, size_t new_size) {
  void* context = nullptr;
  const lua_Alloc allocate = lua_getallocf(lua, &context);
  return static_cast<char*>(allocate(context, block, old_size, new_size));
}

}  // namespace

void Scratch::grow(size_t count) {
  const size_t used = size();
  const size_t wanted = std::max(used + count, capacity() * 2);
  const size_t held = begin_ == first_block_ ? 0 : capacity();
  RunGuard::of(lua_).require_memory(lua_, wanted - held);
  char* const block = resize_block(lua_, held == 0 ? nullptr : begin_, held, wanted);
  if (block == nullptr) raise(lua_, "not enough memory");
  if (held == 0) std::memcpy(block, first_block_, used);
  begin_ = block;
  end_ = block + used;
  limit_ = block + wanted;
}

void Scratch::release() { resize_block(lua_, begin_, capacity(), 0); }

}  // namespace perigee::script::lib
