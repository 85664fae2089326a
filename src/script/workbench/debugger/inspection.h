#pragma once

#include <string>
#include <string_view>

#include "perigee/response.h"
#include "script/lua.h"

// What the debugger shows of a paused script, in the notation of Redis's.
namespace perigee::script {

// The value at `index`. No metamethod runs, and the text stops soon after `longest` bytes.
std::string value_text(lua_State* lua, int index, size_t longest);
// All the values on the stack, as for redis.debug().
std::string arguments_text(lua_State* lua, size_t longest);
std::string reply_text(const Response& reply);

// Adds the variables of all frames to the table on top of the stack, inner ones prevailing. Each is in a table of its
// own, since it may be nil.
void gather_variables(lua_State* lua);
// Pops a value, and adds it likewise to the table below.
void add_variable(lua_State* lua, const char* name);

// Replaces such a table with an environment in which code sees those variables, and then the globals.
void make_environment_of_variables(lua_State* lua);

// Lua's own temporaries and loop counters have names such as "(for index)".
inline bool is_hidden_variable(const char* name) { return *name == '('; }

}  // namespace perigee::script
