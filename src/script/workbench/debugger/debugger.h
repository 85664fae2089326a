#pragma once

#include "script/vm.h"
#include "script/workbench/debugger/console.h"
#include "script/workbench/debugger/listing.h"

namespace perigee::script {

// Pauses a script inside its line hook, and takes commands from the client until one of them lets it go on.
class Debugger final : public Observer {
 public:
  Debugger(const Context& ctx, Console& console, std::string_view source, const Invocation& invocation)
      : ctx_(ctx), console_(console), listing_(console, source), invocation_(invocation) {}

  int events() const override { return LUA_MASKLINE; }
  void on_line(lua_State* lua, lua_Debug& frame) override;
  void before_call(lua_State* lua, Argv argv) override;
  void after_call(lua_State* lua, Argv argv) override;
  bool on_breakpoint() override;
  void on_debug(lua_State* lua) override;
  int64_t paused_ms() const override;

 private:
  enum class Mode : uint8_t { kStepping, kRunning, kEvaluating };

  void pause(lua_State* lua, std::string_view reason);
  std::vector<std::string> await_request(lua_State* lua);
  // False once the script is to go on.
  bool obey(lua_State* lua, std::string_view command, Argv arguments);

  void say_trimmed(std::string_view line);
  void say_value(lua_State* lua, std::string_view prefix);
  void push_variables(lua_State* lua) const;
  void print_locals(lua_State* lua);
  void print_variable(lua_State* lua, std::string_view name);
  void print_backtrace(lua_State* lua);
  void evaluate(lua_State* lua, Argv words);
  void call_command(lua_State* lua, Argv argv);
  void set_longest_value(Argv arguments);

  static constexpr size_t kUntrimmed = size_t{16} << 20;

  const Context& ctx_;
  Console& console_;
  Listing listing_;
  const Invocation& invocation_;
  Mode mode_ = Mode::kStepping;
  bool breakpoint_was_called_ = false;
  size_t longest_value_ = 256;
  uint64_t lines_run_ = 0;
  int64_t paused_us_ = 0;
  std::optional<int64_t> paused_since_us_;
};

}  // namespace perigee::script
