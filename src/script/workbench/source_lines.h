#pragma once

#include <string>
#include <string_view>
#include <vector>

struct lua_State;
struct lua_Debug;

// Where a running program is in its own source. Code from loadstring() counts towards the line that called it.
namespace perigee::script {

// Fills in the frame's source.
bool is_program_code(lua_State* lua, lua_Debug& frame);

// The line of the innermost such frame, from `level` outwards. Zero if there is none.
int program_line(lua_State* lua, int level = 0);

// Divided as Lua divides it, so line 1 is at index 0.
std::vector<std::string_view> source_lines(std::string_view source);

// With control characters escaped, apart from tabs.
std::string printable(std::string_view text);

}  // namespace perigee::script
