#include <cctype>
#include <cstdlib>

#include "script/lib/arguments.h"
#include "script/lib/lua_numbers.h"
#include "script/lib/openers.h"

namespace perigee::script::lib {
namespace {

int base_unpack(lua_State* lua) {
  const int64_t length = check_length(lua, 1);
  const int64_t first = luaL_optint(lua, 2, 1);
  const int64_t last = luaL_optint(lua, 3, length);
  if (first > last) return 0;
  const int64_t count = last - first + 1;
  if (count > LUAI_MAXCSTACK || lua_checkstack(lua, static_cast<int>(count)) == 0) {
    raise(lua, "too many results to unpack");
  }
  for (int64_t i = first; i <= last; ++i) lua_rawgeti(lua, 1, static_cast<int>(i));
  return static_cast<int>(count);
}

// Pushes the number if it is followed by nothing but space, and otherwise nil.
int push_if_complete(lua_State* lua, const char* text, ScannedNumber number) {
  const char* rest = text + number.length;
  while (*rest != '\0' && std::isspace(static_cast<unsigned char>(*rest)) != 0) ++rest;
  if (number.length > 0 && *rest == '\0') {
    lua_pushnumber(lua, number.value);
  } else {
    lua_pushnil(lua);
  }
  return 1;
}

int tonumber_in_base(lua_State* lua, int base) {
  const char* const text = luaL_checkstring(lua, 1);
  if (base < 2 || base > 36) raise_bad_argument(lua, 2, "base out of range");
  char* end = nullptr;
  const auto value = static_cast<double>(std::strtoul(text, &end, base));
  return push_if_complete(lua, text, {value, static_cast<size_t>(end - text)});
}

int base_tonumber(lua_State* lua) {
  if (lua_gettop(lua) != 1) {
    const int base = luaL_optint(lua, 2, 10);
    if (base != 10) return tonumber_in_base(lua, base);
    luaL_checkany(lua, 1);
    lua_settop(lua, 1);
  }
  const int type = lua_type(lua, 1);
  if (type == LUA_TSTRING) {
    const std::string_view text = to_view(lua, 1);
    return push_if_complete(lua, text.data(), scan_number(text));
  }
  if (type != LUA_TNUMBER) lua_pushnil(lua);
  return 1;
}

int base_tostring(lua_State* lua) {
  switch (lua_type(lua, 1)) {
    case LUA_TNUMBER: {
      char text[kLongestNumber];
      push(lua, {text, write_general(text, lua_tonumber(lua, 1))});
      break;
    }
    case LUA_TSTRING: lua_settop(lua, 1); break;
    case LUA_TBOOLEAN: push(lua, lua_toboolean(lua, 1) != 0 ? "true" : "false"); break;
    case LUA_TNIL: push(lua, "nil"); break;
    default:
      luaL_checkany(lua, 1);
      if (luaL_callmeta(lua, 1, "__tostring") == 0) {
        lua_pushfstring(lua, "%s: %p", luaL_typename(lua, 1), lua_topointer(lua, 1));
      }
  }
  return 1;
}

}  // namespace

void add_base_functions(lua_State* lua) {
  add_functions(lua, {{"unpack", base_unpack}, {"tonumber", base_tonumber}, {"tostring", base_tostring}});
}

}  // namespace perigee::script::lib
