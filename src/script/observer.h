#pragma once

#include "resp/argv.h"
#include "script/lua.h"

namespace perigee::script {

// Watches one run from the inside. `lua` is the coroutine that is running, and must be left as it was found.
class Observer {
 public:
  // Before each line of source.
  virtual void on_line(lua_State* lua, lua_Debug& frame) = 0;
  // Around each redis.call or redis.pcall. Afterwards its reply, or its error, is on top of the stack.
  virtual void before_call(lua_State* lua, Argv argv) = 0;
  virtual void after_call(lua_State* lua, Argv argv) = 0;

 protected:
  ~Observer() = default;
};

}  // namespace perigee::script
