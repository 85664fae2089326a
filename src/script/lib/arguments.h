#pragma once

#include <cstdint>

#include "script/lua.h"

// Arguments as Lua 5.1's own libraries take them.
namespace perigee::script::lib {

[[noreturn]] inline void raise_bad_argument(lua_State* lua, int argument, const char* reason) {
  luaL_argerror(lua, argument, reason);
  __builtin_unreachable();
}

// luaL_checknumber, less one call for all but zero.
inline double check_number(lua_State* lua, int argument) {
  const double number = lua_tonumber(lua, argument);
  return number != 0 ? number : luaL_checknumber(lua, argument);
}

// The length of a table argument. Lua counts elements in an int; the wider type makes sums safe.
inline int64_t check_length(lua_State* lua, int argument) {
  luaL_checktype(lua, argument, LUA_TTABLE);
  return static_cast<int>(lua_objlen(lua, argument));
}

}  // namespace perigee::script::lib
