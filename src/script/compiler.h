#pragma once

#include <string_view>

#include "script/lua.h"

namespace perigee::script {

// Far below the sizes at which Lua's lexer overflows its counters.
inline constexpr size_t kLongestSource = size_t{64} << 20;

// The only way from text to a function. Pushes the function and returns true, or pushes Lua's message. It never loads
// bytecode, and raises an error only if the task is stopped.
[[nodiscard]] bool compile(lua_State* lua, std::string_view code, const char* chunk_name);

}  // namespace perigee::script
