// The parts of DEBUG that mean the same in any implementation.

#include <algorithm>
#include <chrono>
#include <thread>

#include "persist/commands/commands.h"
#include "persist/persistence.h"

namespace perigee {
namespace {

// Test mode has no disk, so the snapshot goes through memory.
void reload_through_memory(Engine& engine) {
  Buffer snapshot;
  BufferSink sink(snapshot);
  write_snapshot(engine, sink);
  MemorySource source(snapshot.view());
  install_snapshot(engine, read_snapshot(engine.store, source));
}

void debug_reload(Context& ctx, Args args) {
  const bool saves = !args.accept("NOSAVE");
  if (!args.done()) fail("ERR DEBUG RELOAD only supports the NOSAVE option.");
  auto& persistence = ctx.owner<Persistence>();
  if (saves && ctx.engine.identity.test_mode) return reload_through_memory(ctx.engine);
  persistence.folder().claim();
  if (saves) persistence.saver().run_in_foreground();
  persistence.reload_snapshot();
  if (saves) return;
  persistence.restart_log();
  ctx.store().feed.note_gap();
}

void debug_loadaof(Context& ctx, Args args) {
  args.expect_done();
  ctx.owner<Persistence>().reload_log();
}

void debug_sleep(Context& /*ctx*/, Args args) {
  constexpr double kLongestSeconds = 86'400;
  const double seconds = args.next_double();
  args.expect_done();
  std::this_thread::sleep_for(std::chrono::duration<double>(std::clamp(seconds, 0.0, kLongestSeconds)));
}

bool may_debug(const Context& ctx) {
  const DebugAccess access = ctx.owner<Persistence>().settings().debug_access;
  return access == DebugAccess::kEverybody || (access == DebugAccess::kLocal && ctx.session.link.info().is_local);
}

void debug_help(Reply& reply) {
  constexpr std::string_view kLines[] = {
      "DEBUG <subcommand> [<arg> [value] [opt] ...]. Subcommands are:",
      "LOADAOF",
      "    Replace the data with the log's.",
      "RELOAD [NOSAVE]",
      "    Save the snapshot, and replace the data with it.",
      "SLEEP <seconds>",
      "    Stop the whole server for so long.",
      "HELP",
      "    Print this help.",
  };
  reply.array(std::size(kLines));
  for (const auto line : kLines) reply.status(line);
}

Handler choose_debug_action(const Context& ctx, Args& args) {
  if (args.accept("SLEEP")) return debug_sleep;
  const Handler reload = args.accept("RELOAD") ? debug_reload : args.accept("LOADAOF") ? debug_loadaof : nullptr;
  if (reload == nullptr) {
    fail("ERR unknown subcommand or wrong number of arguments for '", args.peek().substr(0, 128), "'. Try DEBUG HELP.");
  }
  // The log has none of a transaction until it has all of it.
  if (ctx.origin != Origin::kClient) fail("ERR Command not allowed inside a transaction");
  return reload;
}

void debug_server(Context& ctx, Args args) {
  if (!may_debug(ctx)) {
    fail(
        "ERR DEBUG command not allowed. If the enable-debug-command option is set to \"local\", you can run it from a "
        "local connection, otherwise you need to set this option in the configuration file, and then restart the "
        "server.");
  }
  if (args.accept("HELP")) return debug_help(ctx.reply);
  const Handler action = choose_debug_action(ctx, args);
  try {
    action(ctx, args);
  } catch (const std::runtime_error& error) {
    fail("ERR ", error.what());
  }
  ctx.reply.ok();
}

constexpr Command kDebugCommand[] = {
    {.name = "debug",
     .arity = -2,
     .flags = kAdmin | kNoScript | kLoading | kStale,
     .run = debug_server,
     .syntax = "RELOAD [NOSAVE] | LOADAOF | SLEEP seconds",
     .summary = "Reload the data from disk, or stall the server. Refused unless enable-debug-command allows it."},
};

}  // namespace

void add_debug_command(CommandTable& table, Persistence& owner) { table.add(Group::kServer, kDebugCommand, &owner); }

}  // namespace perigee
