#pragma once

#include "script/lua.h"

// Perigee's own Lua libraries. Each is bounded, can be stopped, and gives the bytes that Redis gives.
namespace perigee::script {

// Expects Lua's base, table, string and math libraries to be open and not yet sealed. Adds cjson, cmsgpack, struct and
// bit to the globals, and replaces the stock functions that are unsafe, unstoppable or slow: unpack, tonumber,
// tostring, math.random and math.randomseed, the pattern functions, string.rep, string.format, table.sort and
// table.concat.
void open_libraries(lua_State* lua);

}  // namespace perigee::script
