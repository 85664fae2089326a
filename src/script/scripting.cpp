#include "script/scripting.h"

#include "commands/server/memory_report.h"
#include "engine/engine.h"
#include "engine/info.h"
#include "engine/session.h"
#include "engine/settings.h"
#include "script/service.h"
#include "script/workbench/isolation.h"
#include "script/workbench/programs.h"

namespace perigee {

std::unique_ptr<Service> make_scripting(Engine& engine) { return std::make_unique<script::Scripting>(engine); }

namespace script {

Scripting::Scripting(Engine& engine)
    : scripts(engine, settings), functions(engine, settings), debug_sessions(engine), engine_(engine) {
  engine.scripts = this;
  add_script_commands(engine.commands, *this);
  add_function_commands(engine.commands, *this);
  add_settings();
  add_info();
}

Scripting::~Scripting() { engine_.scripts = nullptr; }

void Scripting::add_settings() {
  Settings& table = engine_.settings();
  table.add(
      {.name = "busy-reply-threshold",
       .value = bind_integer(settings.busy_threshold_ms, 0, INT64_MAX),
       .summary = "Milliseconds that a script may run before other clients get BUSY and can kill it; 0 for never.",
       .alias = "lua-time-limit"});
  table.add({.name = "script-time-limit",
             .value = bind_integer(settings.time_limit_ms, 0, INT64_MAX),
             .summary = "Milliseconds after which a script is stopped and rolled back; 0 for no limit."});
  table.add({.name = "script-memory-limit",
             .value = bind_bytes(settings.memory_limit, 0),
             .summary = "Memory that a script may take before it is stopped and rolled back; 0 for no limit."});
  table.add({.name = "script-rollback-on-error",
             .value = bind_flag(settings.rollback_on_error),
             .summary = "Undo the writes of every script that ends with an error."});
}

void Scripting::add_info() {
  engine_.info().add("Memory", [this](InfoWriter& info) {
    const auto size_field = [&](std::string_view name, size_t bytes) {
      info.field(name, bytes);
      info.field(concat(name, "_human"), human_bytes(bytes));
    };
    size_field("used_memory_lua", scripts.vm().bytes());
    info.field("used_memory_vm_eval", scripts.vm().bytes());
    info.field("used_memory_scripts_eval", scripts.bytes());
    info.field("number_of_cached_scripts", scripts.size());
    info.field("number_of_functions", functions.function_count());
    info.field("number_of_libraries", functions.all().size());
    info.field("used_memory_vm_functions", functions.vm().bytes());
    size_field("used_memory_vm_total", scripts.vm().bytes() + functions.vm().bytes());
    info.field("used_memory_functions", functions.bytes());
    size_field("used_memory_scripts", scripts.bytes() + functions.bytes());
  });
  engine_.info().add("Stats", [this](InfoWriter& info) { info.field("evicted_scripts", scripts.evictions); });
}

Supervisor* Scripting::running() const {
  Supervisor* const script = (isolation != nullptr ? isolation->scripts : scripts).vm().running();
  return script != nullptr ? script : (isolation != nullptr ? isolation->functions : functions).vm().running();
}

void Scripting::kill(Context& ctx, Program::Kind kind) const {
  Supervisor* const supervisor = running();
  if (supervisor == nullptr) return ctx.error("NOTBUSY No scripts in execution right now.");
  const Task& task = *supervisor->task();
  if (task.caller->session.is_authoritative()) {
    return ctx.error(
        "UNKILLABLE The busy script was sent by a master instance in the context of replication and cannot be killed.");
  }
  if (task.program.kind != kind) return ctx.error(busy_error(task.program.kind));
  supervisor->stop(StopCause::kKilled);
  ctx.reply.ok();
}

void Scripting::tick() {
  scripts.tick();
  functions.tick();
  debug_sessions.tick();
}

void Scripting::interrupt() {
  if (Supervisor* const supervisor = running()) supervisor->stop(StopCause::kShutdown);
}

void Scripting::reset_statistics() {
  scripts.evictions = 0;
  for (const StoredProgram& stored : stored_programs(*this)) stored.program->stats = {};
}

// As on Redis, Lua's heaps are left out: their garbage must not cause keys to be evicted.
size_t Scripting::memory() const { return scripts.bytes() + functions.bytes(); }

std::vector<std::string_view> Scripting::libraries() const {
  std::vector<std::string_view> sources;
  sources.reserve(functions.all().size());
  for (const auto& [name, library] : functions.all()) sources.emplace_back(library.source);
  return sources;
}

void Scripting::restore_libraries(std::span<const std::string> sources, Policy policy) {
  functions.restore(sources, policy);
}

std::vector<std::string_view> Scripting::kept_scripts() const {
  std::vector<std::string_view> sources;
  scripts.for_each([&](const Script& script) {
    if (script.is_kept) sources.emplace_back(script.source);
  });
  return sources;
}

void Scripting::restore_script(std::string_view source) { scripts.add(source, true, nullptr).is_kept = true; }

Invocation read_invocation(Args args, std::string_view error) {
  const int64_t key_count = args.next_integer(error);
  if (key_count < 0) fail("ERR Number of keys can't be negative");
  if (static_cast<size_t>(key_count) > args.remaining())
    fail("ERR Number of keys can't be greater than number of args");
  const Argv keys = args.take(static_cast<size_t>(key_count));
  return {keys, args.rest()};
}

}  // namespace script
}  // namespace perigee
