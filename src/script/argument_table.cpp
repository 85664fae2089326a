#include "script/argument_table.h"

namespace perigee::script {

ArgumentTable::ArgumentTable(Supervisor& supervisor) : supervisor_(supervisor) {
  lua_newtable(supervisor.state().get());
  shared_ = Anchor(supervisor.state());
}

// Returns the size of the strings.
inline size_t ArgumentTable::fill(lua_State* lua, Argv words) const {
  size_t bytes = 0;
  int index = 0;
  for (const std::string_view word : words) {
    supervisor_.poll(lua);
    push(lua, word);
    lua_rawseti(lua, -2, ++index);
    bytes += word.size();
  }
  return bytes;
}

void ArgumentTable::push_new(lua_State* lua, Argv words) const {
  lua_createtable(lua, static_cast<int>(words.size()), 0);
  fill(lua, words);
}

void ArgumentTable::push_refilled(lua_State* lua, Argv words) {
  push_shared(lua);
  for (; length_ > words.size(); --length_) {
    lua_pushnil(lua);
    lua_rawseti(lua, -2, static_cast<int>(length_));
  }
  // Set first, because the script may be stopped half way through.
  length_ = words.size();
  constexpr size_t kStringOverhead = 32;
  held_bytes_ = fill(lua, words) + length_ * kStringOverhead;
}

void ArgumentTable::clear(lua_State* lua) {
  push_refilled(lua, {});
  lua_pop(lua, 1);
}

}  // namespace perigee::script
