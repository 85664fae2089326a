#include <bit>

#include "base/glob.h"
#include "script/scripting.h"

namespace perigee::script {
namespace {

LibrarySet& libraries_of(const Context& ctx) { return ctx.owner<Scripting>().functions; }

// Libraries are saved with the data, so a change to them counts like a change to a key, and is fed as it was sent.
void count_library_change(const Context& ctx) { ++ctx.store().changes; }

void fcall(Context& ctx, Args args) {
  const LibrarySet::Entry* const entry = libraries_of(ctx).find(args.next());
  if (entry == nullptr) return ctx.error("ERR Function not found");
  libraries_of(ctx).run(*entry, read_invocation(args, "ERR Bad number of keys provided"), ctx);
}

CommandFlags fcall_flags(const Context& ctx) {
  const LibrarySet::Entry* const entry = libraries_of(ctx).find(ctx.argv[1]);
  return entry != nullptr ? flags_of_call(ctx.command.flags, entry->function->flags) : ctx.command.flags;
}

void function_load(Context& ctx, Args args) {
  bool replace = false;
  while (args.remaining() > 1) {
    if (!args.accept("replace")) fail("ERR Unknown option given: ", args.peek());
    replace = true;
  }
  ctx.reply.bulk(libraries_of(ctx).load(args.next(), replace, ctx));
  count_library_change(ctx);
}

void function_delete(Context& ctx, Args args) {
  if (!libraries_of(ctx).remove(args.next())) fail("ERR Library not found");
  count_library_change(ctx);
  ctx.reply.ok();
}

void function_flush(Context& ctx, Args args) {
  if (args.remaining() > 1) {
    fail("ERR unknown subcommand or wrong number of arguments for '", ctx.argv[1], "'. Try FUNCTION HELP.");
  }
  if (!args.done() && !args.accept("sync") && !args.accept("async")) {
    fail("ERR FUNCTION FLUSH only supports SYNC|ASYNC option");
  }
  libraries_of(ctx).flush();
  count_library_change(ctx);
  ctx.reply.ok();
}

void reply_function(Reply& reply, const Function& function) {
  reply.map(3);
  reply.field("name", function.name);
  reply.bulk("description");
  reply.bulk_or_null(function.description);
  reply.bulk("flags");
  reply.set(static_cast<size_t>(std::popcount(function.flags)));
  for (size_t bit = 0; bit < kProgramFlagNames.size(); ++bit) {
    if ((function.flags >> bit & 1) != 0) reply.status(kProgramFlagNames[bit]);
  }
}

void reply_library(Reply& reply, std::string_view name, const Library& library, bool with_code) {
  reply.map(with_code ? 4 : 3);
  reply.field("library_name", name);
  reply.field("engine", "LUA");
  reply.bulk("functions");
  reply.array(library.functions.size());
  for (const Function& function : library.functions) reply_function(reply, function);
  if (with_code) reply.field("library_code", library.source);
}

void function_list(Context& ctx, Args args) {
  bool with_code = false;
  std::optional<std::string> pattern;
  while (!args.done()) {
    if (!with_code && args.accept("withcode")) {
      with_code = true;
    } else if (!pattern && args.accept("libraryname")) {
      if (args.done()) fail("ERR library name argument was not given");
      pattern = to_lower(args.next());
    } else {
      fail("ERR Unknown argument ", args.peek());
    }
  }
  const Reply::Mark opened = ctx.reply.open(Aggregate::kArray);
  size_t count = 0;
  for (const auto& [name, library] : libraries_of(ctx).all()) {
    if (pattern && !glob_matches(*pattern, to_lower(name))) continue;
    reply_library(ctx.reply, name, library, with_code);
    ++count;
  }
  ctx.reply.close(opened, Aggregate::kArray, count);
}

void reply_running_function(Reply& reply, const Supervisor& supervisor) {
  const Task& task = *supervisor.task();
  reply.map(3);
  reply.field("name", task.program.name);
  reply.bulk("command");
  reply.bulks(task.caller->argv);
  reply.field("duration_ms", supervisor.elapsed_ms());
}

void function_stats(Context& ctx, Args /*args*/) {
  const Supervisor* const running = ctx.owner<Scripting>().running();
  if (running != nullptr && running->task()->program.kind == Program::Kind::kScript) {
    return ctx.error(busy_error(Program::Kind::kScript));
  }
  Reply& reply = ctx.reply;
  reply.map(2);
  reply.bulk("running_script");
  running != nullptr ? reply_running_function(reply, *running) : reply.null();
  reply.bulk("engines");
  reply.map(1);
  reply.bulk("LUA");
  reply.map(2);
  reply.field("libraries_count", static_cast<int64_t>(libraries_of(ctx).all().size()));
  reply.field("functions_count", static_cast<int64_t>(libraries_of(ctx).function_count()));
}

void function_kill(Context& ctx, Args /*args*/) { ctx.owner<Scripting>().kill(ctx, Program::Kind::kFunction); }

constexpr Command kFunctionCommands[] = {
    {.name = "fcall",
     .arity = -3,
     .flags = kRunnerFlags | kMayReplicate,
     .keys = {counted_keys(2, kReadsUpdates)},
     .run = fcall,
     .syntax = "function numkeys [key ...] [arg ...]",
     .summary = "Call a function.",
     .flags_for = fcall_flags},
    {.name = "fcall_ro",
     .arity = -3,
     .flags = kRunnerFlags | kReadOnly,
     .keys = {counted_keys(2, kReads)},
     .run = fcall,
     .syntax = "function numkeys [key ...] [arg ...]",
     .summary = "Call a function that has the no-writes flag.",
     .flags_for = fcall_flags},
    {.name = "function", .arity = -2, .summary = "Manage function libraries."},
    {.name = "function|delete",
     .arity = 3,
     .flags = kWrite | kNoScript,
     .run = function_delete,
     .syntax = "library",
     .summary = "Remove a library and its functions."},
    {.name = "function|flush",
     .arity = -2,
     .flags = kWrite | kNoScript,
     .run = function_flush,
     .syntax = "[ASYNC | SYNC]",
     .summary = "Remove all libraries."},
    {.name = "function|kill",
     .arity = 2,
     .flags = kNoScript | kStale | kAllowBusy,
     .run = function_kill,
     .summary = "Stop the running function and undo its writes."},
    {.name = "function|list",
     .arity = -2,
     .flags = kNoScript,
     .run = function_list,
     .syntax = "[LIBRARYNAME pattern] [WITHCODE]",
     .summary = "List the libraries and their functions."},
    {.name = "function|load",
     .arity = -3,
     .flags = kWrite | kDenyOom | kNoScript,
     .run = function_load,
     .syntax = "[REPLACE] code",
     .summary = "Add a library, and give its name."},
    {.name = "function|stats",
     .arity = 2,
     .flags = kNoScript | kAllowBusy,
     .run = function_stats,
     .summary = "Describe the running function, and count libraries and functions."},
};

}  // namespace

void add_function_commands(CommandTable& table, Scripting& owner) {
  table.add(Group::kScripting, kFunctionCommands, &owner);
}

}  // namespace perigee::script
