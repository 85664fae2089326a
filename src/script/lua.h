#pragma once

#include <lua.hpp>

#include <string_view>

namespace perigee::script {

inline void push(lua_State* lua, std::string_view bytes) { lua_pushlstring(lua, bytes.data(), bytes.size()); }

// The string or number at `index`; a number is converted in place.
inline std::string_view to_view(lua_State* lua, int index) {
  size_t size = 0;
  const char* const data = lua_tolstring(lua, index, &size);
  return {data, size};
}

inline std::string_view check_view(lua_State* lua, int argument) {
  size_t size = 0;
  const char* const data = luaL_checklstring(lua, argument, &size);
  return {data, size};
}

// luaL_error, known to the compiler not to return.
template <typename... Values>
[[noreturn]] void raise(lua_State* lua, const char* format, Values... values) {
  luaL_error(lua, format, values...);
  __builtin_unreachable();
}

}  // namespace perigee::script
