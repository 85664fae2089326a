#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "script/run_guard.h"

namespace perigee::script::lib {

// Describes a table whose keys are all among 1, 2, 3...
struct ArrayShape {
  int largest_key = 0;
  int key_count = 0;
};

// Nothing if the table has any other key. Expects its first key and value on top of the stack, and takes them off.
inline std::optional<ArrayShape> measure_array(lua_State* lua, RunGuard& guard, int table) {
  ArrayShape shape;
  do {
    guard.poll(lua);
    const double key = lua_type(lua, -2) == LUA_TNUMBER ? lua_tonumber(lua, -2) : 0;
    if (key < 1 || key > INT32_MAX || static_cast<int>(key) != key) {
      lua_pop(lua, 2);
      return std::nullopt;
    }
    shape.largest_key = std::max(shape.largest_key, static_cast<int>(key));
    ++shape.key_count;
    lua_pop(lua, 1);
  } while (lua_next(lua, table) != 0);
  return shape;
}

}  // namespace perigee::script::lib
