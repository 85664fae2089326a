#include "engine/engine.h"
#include "script/compiler.h"
#include "script/workbench/debugger/debugger.h"
#include "script/workbench/debugger/inspection.h"
#include "script/workbench/source_lines.h"

namespace perigee::script {
namespace {

constexpr std::string_view kDebuggerHelp =
    R"(Each command can be cut to its first letter.
step, next            Run this line, and stop at the next one to run.
continue              Run to a breakpoint, or to the end.
list [line [count]]   Show the source around a line, or around this one.
whole                 Show all the source.
print [name]          Show the local variables, or one variable, KEYS or ARGV.
break                 Show the breakpoints.
break <line> ...      Add breakpoints. -<line> removes one, and 0 removes all.
trace                 Show the functions that led here.
eval <code>           Run Lua code, which can read the script's variables.
redis <command>       Run a command as the script would.
maxlen [bytes]        Show or set where values are cut short; 0 for nowhere.
abort                 Stop the script, and undo its writes.

In a script, redis.debug(...) shows values here, and redis.breakpoint() stops at the next line.)";

}  // namespace

bool Debugger::obey(lua_State* lua, std::string_view command, Argv arguments) {
  const auto is = [command](std::string_view name) { return command == name || command == name.substr(0, 1); };
  if (is("step") || is("next") || is("continue")) {
    mode_ = is("continue") ? Mode::kRunning : Mode::kStepping;
    return false;
  }
  if (is("abort")) Supervisor::of(lua).raise_stop(lua, StopCause::kAborted);
  if (is("help")) {
    for (const std::string_view line : source_lines(kDebuggerHelp)) console_.say(line);
  } else if (is("list")) {
    listing_.list(arguments);
  } else if (is("whole")) {
    listing_.whole();
  } else if (is("break")) {
    listing_.change_breakpoints(arguments);
  } else if (is("print")) {
    arguments.empty() ? print_locals(lua) : print_variable(lua, arguments.front());
  } else if (is("trace")) {
    print_backtrace(lua);
  } else if (is("eval")) {
    evaluate(lua, arguments);
  } else if (is("maxlen")) {
    set_longest_value(arguments);
  } else if ((is("redis") || command == "server") && !arguments.empty()) {
    call_command(lua, arguments);
  } else {
    console_.say("<error> Unknown Lua debugger command or wrong number of arguments.");
  }
  return true;
}

void Debugger::say_value(lua_State* lua, std::string_view prefix) {
  say_trimmed(concat(prefix, value_text(lua, -1, longest_value_)));
}

void Debugger::push_variables(lua_State* lua) const {
  lua_newtable(lua);
  // A script that cannot change one of these is not given it as a global.
  const auto add_words = [&](const char* name, TableUse use, Argv words) {
    lua_newtable(lua);
    for (int count = 0; const std::string_view word : words) {
      push(lua, word);
      lua_rawseti(lua, -2, ++count);
    }
    if (use.kind == TableUse::kAny) {
      lua_getglobal(lua, name);
      lua_replace(lua, -2);
    }
    add_variable(lua, name);
  };
  const Compiled& script = Supervisor::of(lua).task()->program.compiled;
  add_words("KEYS", script.keys, invocation_.keys);
  add_words("ARGV", script.arguments, invocation_.arguments);
  gather_variables(lua);
}

void Debugger::print_locals(lua_State* lua) {
  lua_Debug frame;
  lua_getstack(lua, 0, &frame);
  bool has_any = false;
  for (int i = 1; const char* const name = lua_getlocal(lua, &frame, i); ++i, lua_pop(lua, 1)) {
    if (is_hidden_variable(name)) continue;
    say_value(lua, concat("<value> ", name, " = "));
    has_any = true;
  }
  if (!has_any) console_.say("No local variables in the current context.");
}

void Debugger::print_variable(lua_State* lua, std::string_view name) {
  push_variables(lua);
  push(lua, name);
  lua_rawget(lua, -2);
  if (lua_isnil(lua, -1)) return console_.say("No such variable.");
  lua_rawgeti(lua, -1, 1);
  say_value(lua, "<value> ");
}

void Debugger::print_backtrace(lua_State* lua) {
  constexpr int kMostFrames = 200;
  lua_Debug frame;
  for (int level = 0; level < kMostFrames && lua_getstack(lua, level, &frame) != 0; ++level) {
    if (!is_program_code(lua, frame)) continue;
    lua_getinfo(lua, "ln", &frame);
    const char* const unnamed = frame.linedefined == 0 ? "top level" : "a function without a name";
    console_.say(concat(level == 0 ? "In " : "From ", frame.name != nullptr ? frame.name : unnamed, ":"));
    listing_.show(frame.currentline);
  }
}

void Debugger::evaluate(lua_State* lua, Argv words) {
  std::string code;
  for (const std::string_view word : words) code += concat(word, " ");
  // No hook fires in the coroutine whose hook this is, so nothing could stop code that ran there.
  Supervisor& supervisor = Supervisor::of(lua);
  lua_State* const coroutine = lua_newthread(lua);
  supervisor.watch_coroutine(coroutine);
  if (!compile(lua, "return " + code, "@ldb_eval") && !compile(lua, code, "@ldb_eval")) {
    return say_trimmed(concat("<error> ", to_view(lua, -1)));
  }
  push_variables(lua);
  make_environment_of_variables(lua);
  lua_setfenv(lua, -2);
  lua_xmove(lua, coroutine, 1);

  const ScopedValue evaluating(mode_, Mode::kEvaluating);
  const bool failed = lua_resume(coroutine, 0) > LUA_YIELD;
  supervisor.raise_if_stopped(lua);
  if (!failed) lua_settop(coroutine, 1);
  lua_xmove(coroutine, lua, 1);
  if (failed && lua_type(lua, -1) == LUA_TSTRING) return say_trimmed(concat("<error> ", to_view(lua, -1)));
  say_value(lua, failed ? "<error> " : "<retval> ");
}

void Debugger::call_command(lua_State* lua, Argv argv) {
  if (ctx_.engine.commands.find(argv[0]) == nullptr) return console_.say("<error> Unknown command called from script");
  const auto count = static_cast<int>(argv.size());
  if (lua_checkstack(lua, count + 2) == 0) return console_.say("<error> Too many arguments.");
  lua_getglobal(lua, "redis");
  lua_getfield(lua, -1, "pcall");
  for (const std::string_view word : argv) push(lua, word);
  const ScopedValue shows_call(mode_, Mode::kStepping);
  lua_call(lua, count, 0);
}

void Debugger::set_longest_value(Argv arguments) {
  constexpr uint64_t kShortest = 60;
  if (!arguments.empty()) {
    const uint64_t wanted = parse_unsigned(arguments.front()).value_or(0);
    longest_value_ = wanted == 0 ? kUntrimmed : std::clamp<uint64_t>(wanted, kShortest, kUntrimmed);
  }
  console_.say(longest_value_ == kUntrimmed ? "<value> replies are unlimited."
                                            : concat("<value> replies are truncated at ", longest_value_, " bytes."));
}

}  // namespace perigee::script
