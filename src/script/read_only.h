#pragma once

#include "script/lua.h"

// Stock Lua cannot freeze a table, and __newindex misses the keys that exist. So a script is shown an empty proxy,
// whose hidden metatable forwards reads and refuses writes. The few functions that bypass metatables are wrapped.
namespace perigee::script {

// Replaces the table on top of the stack with a proxy for it.
void make_read_only(lua_State* lua);

// Pops a value, and makes it what getmetatable() gives for the value below, in place of its real metatable.
void show_as_metatable(lua_State* lua);

// In copies of the globals and of the `table` library, replaces the functions that would get around a proxy.
void guard_base_functions(lua_State* lua, int globals);
void guard_table_functions(lua_State* lua, int library);

// Replaces a function in a table with a wrapper, which reaches the original through call_wrapped().
void wrap_function(lua_State* lua, int table, const char* name, lua_CFunction wrapper);
// The original runs in the wrapper's frame, so that its errors read the same. It must have no upvalues.
inline int call_wrapped(lua_State* lua) { return lua_tocfunction(lua, lua_upvalueindex(1))(lua); }

}  // namespace perigee::script
