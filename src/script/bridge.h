#pragma once

#include <vector>

#include "engine/context.h"
#include "script/invocation.h"
#include "script/lua_reply.h"
#include "script/supervisor.h"

namespace perigee::script {

// A number as a command gets it. Whole ones never get an exponent, so that 1e6 is still an integer.
NumberText argument_text(double number);

// Raises {err = text}, which reaches the client as it is, with its own code and no position before it.
[[noreturn]] void raise_reply(lua_State* lua, std::string_view text);

// The way from a running script to the executor, and what the script has chosen for this run.
class Bridge {
 public:
  Bridge(Engine& engine, Supervisor& supervisor) : engine_(engine), supervisor_(supervisor), reply_(supervisor) {}

  // For a function whose first upvalue is the bridge.
  static Bridge& of(lua_State* lua) { return *static_cast<Bridge*>(lua_touserdata(lua, lua_upvalueindex(1))); }

  void begin(Context& caller, ProgramFlags flags, const Invocation& invocation);

  // redis.call and redis.pcall: runs the command on the stack and pushes its reply. False if that is an error.
  bool call(lua_State* lua);
  // redis.acl_check_cmd.
  bool may_call(lua_State* lua);

  Engine& engine() const { return engine_; }
  // The protocol in which the script sees replies.
  Reply& protocol() { return reply_; }
  bool rolls_back_on_error = false;

 private:
  // Empty if one of them is neither a string nor a number.
  Argv read_arguments(lua_State* lua, int count);
  bool dispatch(lua_State* lua, Argv argv);
  bool execute(lua_State* lua, CommandEntry& command, Argv argv);
  bool refuse(lua_State* lua, CommandEntry* command, std::string_view error);

  Engine& engine_;
  Supervisor& supervisor_;
  LuaReply reply_;
  Context* caller_ = nullptr;
  const Invocation* invocation_ = nullptr;
  CommandFlags forbidden_ = 0;
  // Flags by which the server's conditions no longer refuse a command.
  CommandFlags waived_ = 0;
  size_t transaction_bytes_before_ = 0;
  // The arguments of its writes. A value that it overwrites again and again waits in the journal each time, unseen.
  size_t written_bytes_ = 0;
  std::vector<std::string_view> words_;
  std::vector<NumberText> numbers_;
};

}  // namespace perigee::script
