#include "engine/engine.h"
#include "script/scripting.h"
#include "script/shebang.h"
#include "script/workbench/commands.h"

namespace perigee::script {
namespace {

ScriptCache& cache_of(const Context& ctx) { return ctx.owner<Scripting>().scripts; }

void eval(Context& ctx, Args args) {
  const std::string_view source = args.next();
  const Invocation invocation = read_invocation(args, errors::kNotInteger);
  if (ctx.session.is(DebugSessions::kAnyMode)) [[unlikely]]
    return ctx.owner<Scripting>().debug_sessions.run(ctx, source, invocation);
  ScriptCache& cache = cache_of(ctx);
  cache.run(cache.add(source, false, &ctx), invocation, ctx);
}

void evalsha(Context& ctx, Args args) {
  if (ctx.session.is(DebugSessions::kAnyMode)) [[unlikely]]
    return ctx.error("ERR Please use EVAL instead of EVALSHA for debugging");
  const std::string_view digest = args.next();
  if (digest.size() != ScriptCache::kDigestLength) return ctx.error(kNoSuchScript);
  const Invocation invocation = read_invocation(args, errors::kNotInteger);
  Script* const script = cache_of(ctx).find_by_digest(digest);
  if (script == nullptr) return ctx.error(kNoSuchScript);
  if (!script->is_kept) [[unlikely]]
    cache_of(ctx).keep(*script);
  cache_of(ctx).run(*script, invocation, ctx);
}

CommandFlags eval_flags(const Context& ctx) {
  const Script* const script = cache_of(ctx).find_by_source(ctx.argv[1]);
  try {
    return flags_of_call(ctx.command.flags, script != nullptr ? script->flags : parse_script_header(ctx.argv[1]).flags);
  } catch (const CommandError&) {
    // The handler reports it.
    return ctx.command.flags;
  }
}

CommandFlags evalsha_flags(const Context& ctx) {
  const Script* const script = cache_of(ctx).find_by_digest(ctx.argv[1]);
  return script != nullptr ? flags_of_call(ctx.command.flags, script->flags) : ctx.command.flags;
}

void script_load(Context& ctx, Args args) {
  Script& script = cache_of(ctx).add(args.next(), true, &ctx);
  if (!script.is_kept) cache_of(ctx).keep(script);
  ctx.reply.bulk(script.id);
}

void script_exists(Context& ctx, Args args) {
  if (ctx.session.is_authoritative() && args.accept(ScriptCache::kEvictedMark)) cache_of(ctx).forget(args.peek());
  ctx.reply.array(args.remaining());
  for (const auto digest : args.rest()) ctx.reply.integer(cache_of(ctx).find_by_digest(digest) != nullptr ? 1 : 0);
}

void script_show(Context& ctx, Args args) {
  const Script* const script = cache_of(ctx).find_by_digest(args.next());
  script != nullptr ? ctx.reply.bulk(script->source) : ctx.error(kNoSuchScript);
}

void script_flush(Context& ctx, Args args) {
  if (!args.accept("sync")) args.accept("async");
  if (!args.done()) fail("ERR SCRIPT FLUSH only support SYNC|ASYNC option");
  cache_of(ctx).flush();
  ctx.reply.ok();
}

void script_kill(Context& ctx, Args /*args*/) { ctx.owner<Scripting>().kill(ctx, Program::Kind::kScript); }

constexpr Command kScriptCommands[] = {
    {.name = "eval",
     .arity = -3,
     .flags = kRunnerFlags | kMayReplicate,
     .keys = {counted_keys(2, kReadsUpdates)},
     .run = eval,
     .syntax = "script numkeys [key ...] [arg ...]",
     .summary = "Run a Lua script.",
     .flags_for = eval_flags},
    {.name = "evalsha",
     .arity = -3,
     .flags = kRunnerFlags | kMayReplicate,
     .keys = {counted_keys(2, kReadsUpdates)},
     .run = evalsha,
     .syntax = "sha1 numkeys [key ...] [arg ...]",
     .summary = "Run a cached script by its digest.",
     .flags_for = evalsha_flags},
    {.name = "eval_ro",
     .arity = -3,
     .flags = kRunnerFlags | kReadOnly,
     .keys = {counted_keys(2, kReads)},
     .run = eval,
     .syntax = "script numkeys [key ...] [arg ...]",
     .summary = "Run a Lua script that may not write.",
     .flags_for = eval_flags},
    {.name = "evalsha_ro",
     .arity = -3,
     .flags = kRunnerFlags | kReadOnly,
     .keys = {counted_keys(2, kReads)},
     .run = evalsha,
     .syntax = "sha1 numkeys [key ...] [arg ...]",
     .summary = "Run a cached script that may not write, by its digest.",
     .flags_for = evalsha_flags},
    {.name = "script", .arity = -2, .summary = "Manage scripts."},
    {.name = "script|debug",
     .arity = 3,
     .flags = kNoScript,
     .run = script_debug,
     .syntax = "<YES | SYNC | NO>",
     .summary = "Run this client's next EVAL in the debugger: on a copy of the data, or with SYNC on the data itself."},
    {.name = "script|exists",
     .arity = -3,
     .flags = kNoScript,
     .run = script_exists,
     .syntax = "sha1 [sha1 ...]",
     .summary = "Tell which of these scripts are cached."},
    {.name = "script|flush",
     .arity = -2,
     .flags = kNoScript | kMayReplicate,
     .run = script_flush,
     .syntax = "[ASYNC | SYNC]",
     .summary = "Forget all scripts."},
    {.name = "script|kill",
     .arity = 2,
     .flags = kNoScript | kStale | kAllowBusy,
     .run = script_kill,
     .summary = "Stop the running script and undo its writes."},
    {.name = "script|list",
     .arity = -2,
     .flags = kAdmin | kNoScript | kStale | kAllowBusy,
     .run = script_list,
     .syntax = "[name]",
     .summary = "Give a line of statistics for each script and function, the costliest first."},
    {.name = "script|load",
     .arity = 3,
     .flags = kNoScript | kStale,
     .run = script_load,
     .syntax = "script",
     .summary = "Compile a script, keep it, and give its digest."},
    {.name = "script|profile",
     .arity = -4,
     .flags = kAdmin | kNoScript | kStale,
     .run = script_profile,
     .syntax = "<START | REPORT | STOP> name [TEXT]",
     .summary = "Time each line of a script or a function as clients call it."},
    {.name = "script|show",
     .arity = 3,
     .flags = kNoScript,
     .run = script_show,
     .syntax = "sha1",
     .summary = "Give the source of a cached script."},
    {.name = "script|stats",
     .arity = -2,
     .flags = kAdmin | kNoScript | kStale | kAllowBusy,
     .run = script_stats,
     .syntax = "[name]",
     .summary = "Give the statistics, last error and traceback of each script and function, the costliest first."},
    {.name = "script|trace",
     .arity = -5,
     .flags = kRunnerFlags,
     .run = script_trace,
     .syntax = "[TEXT] <EVAL | EVALSHA | FCALL> script numkeys [key ...] [arg ...]",
     .summary = "Run a script or a function, list the commands that it called, and undo it."},
};

}  // namespace

void add_script_commands(CommandTable& table, Scripting& owner) {
  table.add(Group::kScripting, kScriptCommands, &owner);
}

}  // namespace perigee::script
