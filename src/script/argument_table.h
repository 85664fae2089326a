#pragma once

#include <array>

#include "script/invocation.h"
#include "script/supervisor.h"

namespace perigee::script {

// A program's keys, or its other arguments, as a Lua table. Code that only looks things up in the table cannot tell
// that it is the same one each time, so for such code it is refilled, and a call leaves no garbage behind.
class ArgumentTable {
 public:
  // Needs a protected call.
  ArgumentTable(Supervisor& supervisor, WordList list);

  void push_new(lua_State* lua, Argv words) const;
  void push_shared(lua_State* lua) const { lua_rawgeti(lua, LUA_REGISTRYINDEX, shared_.slot()); }
  // Only the `seen` words become strings. The rest get stand-ins, which are the same from call to call.
  void refill(lua_State* lua, Argv words, ElementSet seen) {
    if ((seen | strings_) != 0 || words.size() != length_) store_words(lua, words, seen);
  }

  // After a run: lets go of what the shared table holds, if that is much.
  void trim(lua_State* lua) {
    if (held_bytes_ > kMostHeldBytes) [[unlikely]]
      refill(lua, {}, 0);
  }

 private:
  static constexpr size_t kMostHeldBytes = size_t{16} * 1024;

  void store_words(lua_State* lua, Argv words, ElementSet seen);
  void store_string(lua_State* lua, size_t position, std::string_view word);
  void forget_string(size_t position) {
    if (position < held_strings_.size()) held_strings_[position] = {};
  }

  Supervisor& supervisor_;
  WordList list_;
  Anchor shared_;
  size_t length_ = 0;
  ElementSet strings_ = 0;  // the elements that may be something other than their stand-ins
  size_t held_bytes_ = 0;
  // The first few, as Lua holds them, or null. Many stay the same from call to call, and need not be interned again.
  std::array<std::string_view, 32> held_strings_;
};

}  // namespace perigee::script
