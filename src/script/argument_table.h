#pragma once

#include "resp/argv.h"
#include "script/supervisor.h"

namespace perigee::script {

// A program's keys, or its other arguments, as a Lua table. Code that only looks things up in the table cannot tell
// that it is the same one each time, so for such code it is refilled, and a call leaves no garbage behind.
class ArgumentTable {
 public:
  // Needs a protected call.
  explicit ArgumentTable(Supervisor& supervisor);

  void push_new(lua_State* lua, Argv words) const;
  void push_shared(lua_State* lua) const { lua_rawgeti(lua, LUA_REGISTRYINDEX, shared_.slot()); }
  void push_refilled(lua_State* lua, Argv words);

  // After a run: lets go of what the shared table holds, if that is much.
  void trim(lua_State* lua) {
    if (held_bytes_ > kMostHeldBytes) [[unlikely]]
      clear(lua);
  }

 private:
  static constexpr size_t kMostHeldBytes = size_t{16} * 1024;

  size_t fill(lua_State* lua, Argv words) const;
  void clear(lua_State* lua);

  Supervisor& supervisor_;
  Anchor shared_;
  size_t length_ = 0;
  size_t held_bytes_ = 0;
};

}  // namespace perigee::script
