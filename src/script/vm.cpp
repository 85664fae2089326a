#include "script/vm.h"

#include "engine/engine.h"
#include "engine/session.h"
#include "script/compiler.h"
#include "script/lib/libraries.h"
#include "script/read_only.h"
#include "script/redis_api.h"

namespace perigee::script {
namespace {

// Between calls, the main thread's stack holds just these.
enum VmSlot : int { kHandlerSlot = 1, kEntrySlot };

constexpr int64_t kLibraryLoadLimitMs = 500;
constexpr size_t kLongestRememberedError = 1024;

// Makes the table on top of the stack the environment of the function below it. Both stay.
void give_environment(lua_State* lua) {
  lua_pushvalue(lua, -1);
  lua_setfenv(lua, -3);
}

// A debugger can look at anything.
ElementSet elements_seen(const Program& program, TableUse use) {
  return program.observer != nullptr ? kAllElements : use.examined;
}

}  // namespace

Vm::Vm(Engine& engine, const ScriptSettings& settings)
    : engine_(engine),
      settings_(settings),
      supervisor_(engine, settings),
      lua_(supervisor_.state().get()),
      bridge_(engine, supervisor_) {
  const lua_CFunction open_vm = [](lua_State* lua) {
    static_cast<Vm*>(lua_touserdata(lua, 1))->open();
    return 0;
  };
  if (lua_cpcall(lua_, open_vm, this) != 0) throw std::bad_alloc();
  lua_rawgeti(lua_, LUA_REGISTRYINDEX, handler_.slot());
  lua_rawgeti(lua_, LUA_REGISTRYINDEX, entry_.slot());
}

void Vm::open() {
  const auto& state = supervisor_.state();
  // Releasing the first anchor would add the registry's free list, where a failure could not be caught.
  lua_newtable(lua_);
  luaL_unref(lua_, LUA_REGISTRYINDEX, luaL_ref(lua_, LUA_REGISTRYINDEX));

  push_redis_api(lua_, bridge_);
  sandbox_.emplace(state);
  seed_math_random(lua_, engine_.random);
  keys_.emplace(supervisor_, WordList::kKeys);
  arguments_.emplace(supervisor_, WordList::kArguments);
  supervisor_.push_ballast(lua_);
  ballast_ = Anchor(state);
  for (const auto& [anchor, function] : {std::pair(&entry_, &enter), std::pair(&handler_, &on_error)}) {
    lua_pushlightuserdata(lua_, this);
    lua_pushcclosure(lua_, function, 1);
    *anchor = Anchor(state);
  }
}

int Vm::enter(lua_State* lua) {
  (*static_cast<Vm*>(lua_touserdata(lua, lua_upvalueindex(1)))->body_)(lua);
  return 0;
}

int Vm::on_error(lua_State* lua) {
  static_cast<Vm*>(lua_touserdata(lua, lua_upvalueindex(1)))->raised_ = describe_error(lua);
  return 1;
}

inline void Vm::protect(Body body) {
  body_ = &body;
  error_.reset();
  lua_pushvalue(lua_, kEntrySlot);
  const int status = lua_pcall(lua_, 0, 0, kHandlerSlot);
  if (status == 0) [[likely]]
    return;
  lua_settop(lua_, kEntrySlot);
  if (status == LUA_ERRRUN) {
    error_ = std::move(raised_);
  } else if (status == LUA_ERRERR) {
    error_ = {"ERR error in error handling"};
  } else {
    // A failed allocation: Lua's own, or one in C++ that Lua has caught.
    supervisor_.stop(StopCause::kMemory);
  }
}

inline void Vm::perform(const Task& task, Body body) {
  supervisor_.begin(task);
  protect(body);
  if (supervisor_.stopped()) [[unlikely]] {
    if (!error_) error_.emplace();
    error_->message = supervisor_.stop_error(task);
    error_->counted = false;
  }
  supervisor_.end();
}

void Vm::compile_script(Program& script, std::string_view code, const Context* caller) {
  perform({script, caller, settings_.time_limit_ms}, [&](lua_State* lua) {
    if (!compile(lua, code, "@user_script")) {
      error_ = {concat("ERR Error compiling script (new function): ", lua_tostring(lua, -1))};
      return;
    }
    const CodeFacts facts = study_bytecode(lua);
    lua_newtable(lua);
    give_environment(lua);
    const auto provide = [&](const char* name, const ArgumentTable& table) {
      const TableUse use = Sandbox::may_use_plain_globals(facts) ? facts.use_of(name) : kAnyUse;
      if (use.kind != TableUse::kLooksUp) return use;
      table.push_shared(lua);
      lua_setfield(lua, -2, name);
      return use;
    };
    const TableUse keys = provide("KEYS", *keys_);
    const TableUse arguments = provide("ARGV", *arguments_);
    sandbox_->furnish(lua, facts);
    lua_pop(lua, 1);
    script.compiled = {Anchor(supervisor_.state()), keys, arguments};
  });
  if (error_) fail(error_->message);
}

// While a library loads, it sees nothing but a small part of `redis`.
void Vm::push_library_globals(lua_State* lua) {
  lua_newtable(lua);
  push_basic_redis_api(lua, bridge_);
  registrar_.add_to_api(lua);
  refuse_unknown_names(lua);
  make_read_only(lua);
  lua_pushvalue(lua, -1);
  lua_setfield(lua, -3, "redis");
  lua_setfield(lua, -2, "server");
  refuse_unknown_names(lua);
  make_read_only(lua);
}

std::vector<Function> Vm::load_library(const Program& library, std::string_view code, const Context* caller) {
  // Code that has loaded once must not be lost because the machine is slow now.
  const bool is_new = caller != nullptr && !caller->session.is_authoritative();
  bool compiled = true;
  registrar_.open();
  perform({library, nullptr, is_new ? kLibraryLoadLimitMs : settings_.time_limit_ms, library.observer},
          [&](lua_State* lua) {
            compiled = compile(lua, code, "@user_function");
            if (!compiled) {
              error_ = {lua_tostring(lua, -1)};
              return;
            }
            const CodeFacts facts = study_bytecode(lua);
            // Its functions inherit this table, which stays empty until the body has run.
            push_library_globals(lua);
            give_environment(lua);
            lua_insert(lua, -2);
            lua_call(lua, 0, 0);
            sandbox_->furnish(lua, facts);
          });
  std::vector<Function> functions = registrar_.close();
  if (error_) fail(compiled ? "ERR Error registering functions: " : "ERR Error compiling function: ", error_->message);
  if (functions.empty()) fail("ERR No functions registered");
  return functions;
}

inline void Vm::call_script(lua_State* lua, const Program& script, const Invocation& invocation) {
  const auto provide = [&](std::string_view name, TableUse use, ArgumentTable& table, Argv words) {
    if (use.kind == TableUse::kLooksUp) table.refill(lua, words, elements_seen(script, use));
    if (use.kind != TableUse::kAny) return;
    sandbox_->push_guarded_globals(lua);
    push(lua, name);
    table.push_new(lua, words);
    lua_rawset(lua, -3);
  };
  provide("KEYS", script.compiled.keys, *keys_, invocation.keys);
  provide("ARGV", script.compiled.arguments, *arguments_, invocation.arguments);
  lua_rawgeti(lua, LUA_REGISTRYINDEX, script.compiled.function.slot());
  lua_call(lua, 0, 1);
}

inline void Vm::call_function(lua_State* lua, const Program& function, const Invocation& invocation) {
  const auto provide = [&](TableUse use, ArgumentTable& table, Argv words) {
    if (use.kind == TableUse::kNone) return lua_pushnil(lua);
    if (use.kind == TableUse::kAny) return table.push_new(lua, words);
    table.refill(lua, words, elements_seen(function, use));
    table.push_shared(lua);
  };
  lua_rawgeti(lua, LUA_REGISTRYINDEX, function.compiled.function.slot());
  provide(function.compiled.keys, *keys_, invocation.keys);
  provide(function.compiled.arguments, *arguments_, invocation.arguments);
  lua_call(lua, 2, 1);
}

void Vm::run(Program& program, const Invocation& invocation, Context& ctx) {
  if ((program.flags & (kNoWrites | kUndeclared)) == 0 && ctx.command.is(kReadOnly)) {
    return ctx.error("ERR Can not execute a script with write flag using *_ro command.");
  }
  Store& store = engine_.store;
  RespWriter& reply = ctx.session.reply;
  const Reply::Mark reply_start = reply.mark();
  // The script's own limit covers its reply.
  reply.set_limit(RespWriter::kUnlimited);
  const ScopedValue selected_db(ctx.session.db, ctx.session.db);
  const ScopedValue feed_targets(store.feed.targets, store.feed.targets);

  store.begin();
  bridge_.begin(ctx, program.flags, invocation);
  perform({program, &ctx, settings_.time_limit_ms, program.observer}, [&](lua_State* lua) {
    program.kind == Program::Kind::kScript ? call_script(lua, program, invocation)
                                           : call_function(lua, program, invocation);
    if (auto error = write_result(lua, supervisor_, ctx, bridge_.protocol().resp3())) error_ = std::move(error);
    keys_->trim(lua);
    arguments_->trim(lua);
  });

  const bool rolls_back =
      invocation.is_dry_run ||
      (error_ && (supervisor_.stopped() || bridge_.rolls_back_on_error || settings_.rollback_on_error));
  rolls_back ? store.rollback() : store.commit();
  ProgramStats& stats = program.stats;
  if (error_) [[unlikely]] {
    stats.rollbacks += rolls_back ? 1 : 0;
    reply.rewind(reply_start);
    reply_with_error(program, ctx);
  }

  ctx.ended_at = Stopwatch::now();
  const Stopwatch::Ticks took = Stopwatch::between(supervisor_.started_at(), ctx.ended_at);
  ++stats.calls;
  stats.total_ticks += took;
  stats.worst_ticks = std::max(stats.worst_ticks, took);
}

void Vm::reply_with_error(Program& program, Context& ctx) {
  ScriptError error = std::move(*error_);
  ++program.stats.errors;
  program.stats.last_error = error.message.substr(0, kLongestRememberedError);
  program.stats.last_traceback = std::move(error.traceback);
  if (!error.place.empty()) error.message += concat(" script: ", program.id, ", on ", error.place, ".");
  ctx.failed = true;
  error.counted ? ctx.reply.error(error.message) : ctx.error(error.message);
}

void Vm::tick() {
  if (!supervisor_.tick()) return;
  protect([this](lua_State* lua) {
    // The last script's own KEYS and ARGV are garbage too.
    sandbox_->push_guarded_globals(lua);
    for (const char* name : {"KEYS", "ARGV"}) {
      lua_pushnil(lua);
      lua_setfield(lua, -2, name);
    }
    supervisor_.collect_while_idle(lua);
  });
}

void LazyVm::create() {
  try {
    vm_ = std::make_unique<Vm>(engine_, settings_);
  } catch (const std::exception& error) {
    fail("ERR Lua could not be started: ", error.what());
  }
}

void LazyVm::tick() {
  if (vm_) use([](Vm& vm) { vm.tick(); });
}

}  // namespace perigee::script
