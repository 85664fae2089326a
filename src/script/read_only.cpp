#include "script/read_only.h"

#include <initializer_list>

namespace perigee::script {
namespace {

constexpr const char* kReadOnlyMessage = "Attempt to modify a readonly table";

// A proxy's metatable holds its own address here, as a light userdata. No script can make one.
constexpr int kProxyMarkSlot = 1;

int refuse_assignment(lua_State* lua) { raise(lua, kReadOnlyMessage); }

bool is_proxy(lua_State* lua, int index) {
  if (lua_getmetatable(lua, index) == 0) return false;
  lua_rawgeti(lua, -1, kProxyMarkSlot);
  const bool is_marked = lua_touserdata(lua, -1) == lua_topointer(lua, -2);
  lua_pop(lua, 2);
  return is_marked;
}

int write_unless_proxy(lua_State* lua) {
  if (!is_proxy(lua, 1)) return call_wrapped(lua);
  lua_pushstring(lua, kReadOnlyMessage);
  return lua_error(lua);
}

// For functions that give out a table's keys and values, but never the table.
int read_through_proxy(lua_State* lua) {
  if (is_proxy(lua, 1)) {
    luaL_getmetafield(lua, 1, "__index");
    lua_replace(lua, 1);
  }
  return call_wrapped(lua);
}

// Its upvalues are the stock next() and the wrapped one.
int pairs_through_proxy(lua_State* lua) {
  luaL_checktype(lua, 1, LUA_TTABLE);
  lua_pushvalue(lua, lua_upvalueindex(is_proxy(lua, 1) ? 2 : 1));
  lua_pushvalue(lua, 1);
  lua_pushnil(lua);
  return 3;
}

}  // namespace

void make_read_only(lua_State* lua) {
  lua_newtable(lua);
  lua_createtable(lua, 1, 3);
  lua_pushlightuserdata(lua, const_cast<void*>(lua_topointer(lua, -1)));
  lua_rawseti(lua, -2, kProxyMarkSlot);
  lua_pushvalue(lua, -3);
  lua_setfield(lua, -2, "__index");
  lua_pushcfunction(lua, refuse_assignment);
  lua_setfield(lua, -2, "__newindex");
  lua_pushboolean(lua, 0);
  lua_setfield(lua, -2, "__metatable");
  lua_setmetatable(lua, -2);
  lua_replace(lua, -2);
}

void show_as_metatable(lua_State* lua) {
  lua_getmetatable(lua, -2);
  lua_insert(lua, -2);
  lua_setfield(lua, -2, "__metatable");
  lua_pop(lua, 1);
}

void guard_base_functions(lua_State* lua, int globals) {
  lua_getfield(lua, globals, "next");
  for (const char* name : {"next", "rawget"}) wrap_function(lua, globals, name, read_through_proxy);
  for (const char* name : {"rawset", "setmetatable"}) wrap_function(lua, globals, name, write_unless_proxy);
  lua_getfield(lua, globals, "next");
  lua_pushcclosure(lua, pairs_through_proxy, 2);
  lua_setfield(lua, globals, "pairs");
}

void guard_table_functions(lua_State* lua, int library) {
  wrap_function(lua, library, "foreach", read_through_proxy);
  for (const char* name : {"insert", "remove", "sort"}) wrap_function(lua, library, name, write_unless_proxy);
}

void wrap_function(lua_State* lua, int table, const char* name, lua_CFunction wrapper) {
  lua_getfield(lua, table, name);
  lua_pushcclosure(lua, wrapper, 1);
  lua_setfield(lua, table, name);
}

}  // namespace perigee::script
