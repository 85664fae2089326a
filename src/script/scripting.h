#pragma once

#include "engine/script_catalog.h"
#include "engine/service.h"
#include "script/library_set.h"
#include "script/script_cache.h"
#include "script/workbench/debugger/debug_sessions.h"

namespace perigee::script {

struct Isolation;

// The owner of the scripting commands.
class Scripting final : public Service, public ScriptCatalog {
 public:
  explicit Scripting(Engine& engine);
  ~Scripting() override;

  ScriptSettings settings;
  ScriptCache scripts;
  LibrarySet functions;
  const Isolation* isolation = nullptr;  // during a trace or a debugging session
  DebugSessions debug_sessions;

  // Null unless a program is running. Only a command that is allowed while the server is busy can see one.
  Supervisor* running() const;
  // SCRIPT KILL and FUNCTION KILL.
  void kill(Context& ctx, Program::Kind kind) const;

  void tick() override;
  void interrupt() override;
  void reset_statistics() override;
  size_t memory() const override;

  std::vector<std::string_view> libraries() const override;
  void restore_libraries(std::span<const std::string> sources, Policy policy) override;
  std::vector<std::string_view> kept_scripts() const override;
  void restore_script(std::string_view source) override;

 private:
  void add_settings();
  void add_info();

  Engine& engine_;
};

inline constexpr std::string_view kNoSuchScript = "NOSCRIPT No matching script. Please use EVAL.";
inline constexpr CommandFlags kRunnerFlags = kNoScript | kStale | kSkipMonitor | kRunsScript;

// Reads what follows the name of a script or a function. `error` is for a count that is not an integer.
Invocation read_invocation(Args args, std::string_view error);

void add_script_commands(CommandTable& table, Scripting& owner);
void add_function_commands(CommandTable& table, Scripting& owner);

}  // namespace perigee::script
