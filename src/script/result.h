#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/context.h"
#include "script/supervisor.h"

// From what a script returns, or raises, to a reply.
namespace perigee::script {

struct ScriptError {
  std::string message;
  bool counted = false;  // in the server's statistics, when the command that it came from failed
  std::string place;     // "@user_script:3", if it was raised
  std::string traceback;
};

// Writes the value on top of the stack to the caller, and leaves the stack in any state. If that value is an error, it
// is returned instead. `booleans_are_native` once the script has called redis.setresp(3).
std::optional<ScriptError> write_result(lua_State* lua, Supervisor& supervisor, Context& ctx, bool booleans_are_native);

// For an error handler: the error at index 1, and where it was raised.
ScriptError describe_error(lua_State* lua);

}  // namespace perigee::script
