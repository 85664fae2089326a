#pragma once

#include <cstdint>

#include "resp/argv.h"
#include "script/lua.h"

namespace perigee::script {

// Watches a program's runs from the inside. `lua` is the coroutine that is running, and must be left as it was found.
class Observer {
 public:
  // Which of on_line() and on_return() it wants: LUA_MASKLINE and LUA_MASKRET.
  virtual int events() const { return 0; }

  virtual void on_begin() {}
  virtual void on_end() {}
  // Before each line of source.
  virtual void on_line(lua_State* /*lua*/, lua_Debug& /*frame*/) {}
  // Before any function returns. It must not raise an error.
  virtual void on_return(lua_State* /*lua*/, lua_Debug& /*frame*/) {}
  // Around each redis.call or redis.pcall. Afterwards its reply, or its error, is on top of the stack.
  virtual void before_call(lua_State* /*lua*/, Argv /*argv*/) {}
  virtual void after_call(lua_State* /*lua*/, Argv /*argv*/) {}

  // redis.breakpoint(): whether the program will stop.
  virtual bool on_breakpoint() { return false; }
  // redis.debug(), whose arguments are on the stack.
  virtual void on_debug(lua_State* /*lua*/) {}
  // How long it has kept this run waiting, which does not count against the time limit.
  virtual int64_t paused_ms() const { return 0; }

 protected:
  ~Observer() = default;
};

}  // namespace perigee::script
