#include <algorithm>

#include "script/lib/arguments.h"
#include "script/lib/lua_numbers.h"
#include "script/lib/openers.h"

// A table of thirty elements can have a length of a billion, so every loop here polls.
namespace perigee::script::lib {
namespace {

// Fills the gap at `gap` from its neighbour on the side of `goal`, until the gap is at `goal`.
void move_gap(lua_State* lua, int64_t gap, int64_t goal) {
  RunGuard& guard = RunGuard::of(lua);
  for (const int direction = gap < goal ? 1 : -1; gap != goal; gap += direction) {
    guard.poll(lua);
    lua_rawgeti(lua, 1, static_cast<int>(gap + direction));
    lua_rawseti(lua, 1, static_cast<int>(gap));
  }
}

int table_insert(lua_State* lua) {
  const int64_t first_free = check_length(lua, 1) + 1;
  const int count = lua_gettop(lua);
  if (count != 2 && count != 3) raise(lua, "wrong number of arguments to 'insert'");
  const int64_t position = count == 3 ? luaL_checkint(lua, 2) : first_free;
  if (position < first_free) move_gap(lua, first_free, position);
  lua_rawseti(lua, 1, static_cast<int>(position));
  return 0;
}

int table_remove(lua_State* lua) {
  const int64_t last = check_length(lua, 1);
  const int position = luaL_optint(lua, 2, last);
  if (position < 1 || position > last) return 0;
  lua_rawgeti(lua, 1, position);
  if (position < last) move_gap(lua, position, last);
  lua_pushnil(lua);
  lua_rawseti(lua, 1, static_cast<int>(last));
  return 1;
}

int table_concat(lua_State* lua) {
  const std::string_view separator = lua_isnoneornil(lua, 2) ? "" : check_view(lua, 2);
  const int64_t length = check_length(lua, 1);
  const int64_t first = luaL_optint(lua, 3, 1);
  const int64_t last = luaL_optint(lua, 4, length);
  RunGuard& guard = RunGuard::of(lua);
  Scratch out(lua);
  for (int64_t i = first; i <= last; ++i) {
    guard.poll(lua);
    lua_rawgeti(lua, 1, static_cast<int>(i));
    if (!append_as_text(out, lua, -1)) {
      raise(lua, "invalid value (%s) at index %d in table for 'concat'", luaL_typename(lua, -1), static_cast<int>(i));
    }
    lua_pop(lua, 1);
    if (i < last) out.append(separator);
  }
  return out.push_result();
}

int table_maxn(lua_State* lua) {
  luaL_checktype(lua, 1, LUA_TTABLE);
  RunGuard& guard = RunGuard::of(lua);
  double largest = 0;
  for (lua_pushnil(lua); lua_next(lua, 1) != 0; lua_pop(lua, 1)) {
    guard.poll(lua);
    if (lua_type(lua, -2) == LUA_TNUMBER) largest = std::max(largest, lua_tonumber(lua, -2));
  }
  lua_pushnumber(lua, largest);
  return 1;
}

// Calls argument 2 with the key and value on top, and pops the value. A result other than nil takes its place.
bool visit_gives_result(lua_State* lua) {
  RunGuard::of(lua).poll(lua);
  lua_pushvalue(lua, 2);
  lua_pushvalue(lua, -3);
  lua_pushvalue(lua, -3);
  lua_call(lua, 2, 1);
  if (!lua_isnil(lua, -1)) return true;
  lua_pop(lua, 2);
  return false;
}

int table_foreach(lua_State* lua) {
  luaL_checktype(lua, 1, LUA_TTABLE);
  luaL_checktype(lua, 2, LUA_TFUNCTION);
  for (lua_pushnil(lua); lua_next(lua, 1) != 0;) {
    if (visit_gives_result(lua)) return 1;
  }
  return 0;
}

int table_foreachi(lua_State* lua) {
  const int64_t length = check_length(lua, 1);
  luaL_checktype(lua, 2, LUA_TFUNCTION);
  for (int64_t i = 1; i <= length; ++i) {
    lua_pushinteger(lua, i);
    lua_rawgeti(lua, 1, static_cast<int>(i));
    if (visit_gives_result(lua)) return 1;
    lua_pop(lua, 1);
  }
  return 0;
}

}  // namespace

void add_table_functions(lua_State* lua) {
  add_functions(lua, {{"insert", table_insert},
                      {"remove", table_remove},
                      {"concat", table_concat},
                      {"maxn", table_maxn},
                      {"foreach", table_foreach},
                      {"foreachi", table_foreachi}});
}

}  // namespace perigee::script::lib
