#pragma once

#include "base/random.h"
#include "script/lua.h"

// Perigee's own Lua libraries. Each is bounded, can be stopped, and gives the bytes that Redis gives.
namespace perigee::script {

// Expects Lua's base, table, string and math libraries to be open and not yet sealed. Adds cjson, cmsgpack, struct and
// bit to the globals, and replaces the stock functions that are unsafe, unstoppable or slow: unpack, tonumber,
// tostring, math.random and math.randomseed; string's pattern functions, rep, format, upper, lower and reverse; and
// table's sort, concat, insert, remove, maxn, foreach and foreachi. The table functions have no upvalues.
//
// Large working buffers come from the state's allocator, so that it counts them.
void open_libraries(lua_State* lua);

// From now on, a run that sets no seed of its own draws one from `source`, so that seeding that makes runs repeat.
void seed_math_random(lua_State* lua, Random& source);

}  // namespace perigee::script
