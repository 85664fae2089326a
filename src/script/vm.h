#pragma once

#include <optional>
#include <vector>

#include "base/function_ref.h"
#include "base/scoped.h"
#include "script/argument_table.h"
#include "script/bridge.h"
#include "script/invocation.h"
#include "script/registrar.h"
#include "script/result.h"
#include "script/sandbox.h"
#include "script/supervisor.h"

namespace perigee::script {

// A sandboxed Lua state that compiles programs and runs them. No Lua error leaves it.
class Vm {
 public:
  // Throws std::bad_alloc.
  Vm(Engine& engine, const ScriptSettings& settings);

  // These two throw CommandError. `caller` is null while stored code is being restored.
  void compile_script(Program& script, std::string_view code, const Context* caller);
  std::vector<Function> load_library(const Program& library, std::string_view code, const Context* caller);

  // Runs a compiled program as a transaction, replies, and updates the program's statistics.
  void run(Program& program, const Invocation& invocation, Context& ctx);

  // Once it has run out of memory it may be in any state, and must be destroyed.
  bool is_spent() const { return supervisor_.stop_cause() == StopCause::kMemory; }
  Supervisor& supervisor() { return supervisor_; }
  void tick();

 private:
  using Body = FunctionRef<void(lua_State*)>;

  static int enter(lua_State* lua);
  static int on_error(lua_State* lua);
  void open();
  // Leaves the error, if there is one, in error_.
  void protect(Body body);
  void perform(const Task& task, Body body);

  void push_library_globals(lua_State* lua);
  void call_script(lua_State* lua, const Program& script, const Invocation& invocation);
  void call_function(lua_State* lua, const Program& function, const Invocation& invocation);
  void reply_with_error(Program& program, Context& ctx);

  Engine& engine_;
  const ScriptSettings& settings_;
  Supervisor supervisor_;
  lua_State* const lua_;
  Bridge bridge_;
  Registrar registrar_;
  // Made by open(), in a protected call.
  std::optional<Sandbox> sandbox_;
  std::optional<ArgumentTable> keys_;
  std::optional<ArgumentTable> arguments_;
  Anchor ballast_;
  Anchor entry_;
  Anchor handler_;

  const Body* body_ = nullptr;
  // What the handler last saw. It also sees some errors of the parser, which loadstring() goes on to catch.
  ScriptError raised_;
  std::optional<ScriptError> error_;
};

// A Vm that is made when it is first needed, and made afresh after it has been discarded. Whatever was compiled in it
// then has an empty anchor, and is compiled again on demand.
class LazyVm {
 public:
  LazyVm(Engine& engine, const ScriptSettings& settings) : engine_(engine), settings_(settings) {}

  // Gives what `action` gives. If that exhausts the memory, all of it goes back to the system.
  template <typename Action>
  auto use(Action action) {
    if (!vm_) [[unlikely]]
      create();
    const ScopeExit review([this] {
      if (vm_->is_spent()) [[unlikely]]
        discard();
    });
    return action(*vm_);
  }

  void discard() { vm_.reset(); }
  void tick();
  size_t bytes() const { return vm_ ? vm_->supervisor().heap_bytes() : 0; }
  // Null unless something is running in it.
  Supervisor* running() const { return vm_ && vm_->supervisor().task() != nullptr ? &vm_->supervisor() : nullptr; }

 private:
  void create();

  Engine& engine_;
  const ScriptSettings& settings_;
  std::unique_ptr<Vm> vm_;
};

}  // namespace perigee::script
