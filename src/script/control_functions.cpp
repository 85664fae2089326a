#include "script/control_functions.h"

#include "script/compiler.h"
#include "script/lib/openers.h"
#include "script/lib/scratch.h"
#include "script/read_only.h"
#include "script/supervisor.h"

namespace perigee::script {
namespace {

// Puts the outcome before the results.
int finish_protected_call(lua_State* lua, int status) {
  if (status != 0) {
    Supervisor& supervisor = Supervisor::of(lua);
    // Any other status is a failed allocation: Lua's own, or one in C++ that Lua has caught.
    if (status != LUA_ERRRUN && status != LUA_ERRERR) supervisor.stop(StopCause::kMemory);
    supervisor.raise_if_stopped(lua);
  }
  lua_pushboolean(lua, status == 0 ? 1 : 0);
  lua_insert(lua, 1);
  return lua_gettop(lua);
}

// As on Redis, an error that is a table such as redis.call raises is caught as its text.
int control_pcall(lua_State* lua) {
  luaL_checkany(lua, 1);
  const int status = lua_pcall(lua, lua_gettop(lua) - 1, LUA_MULTRET, 0);
  if (status == LUA_ERRRUN && lua_istable(lua, -1)) {
    lua_getfield(lua, -1, "err");
    lua_remove(lua, lua_isstring(lua, -1) != 0 ? -2 : -1);
  }
  return finish_protected_call(lua, status);
}

// The error that stops a script comes from a hook, so its handler would run with hooks off.
int call_handler_unless_stopped(lua_State* lua) {
  if (Supervisor::of(lua).stopped()) return 1;
  lua_pushvalue(lua, lua_upvalueindex(1));
  lua_insert(lua, 1);
  lua_call(lua, 1, 1);
  return 1;
}

int control_xpcall(lua_State* lua) {
  luaL_checkany(lua, 2);
  lua_settop(lua, 2);
  lua_pushcclosure(lua, call_handler_unless_stopped, 1);
  lua_insert(lua, 1);
  const int status = lua_pcall(lua, 0, LUA_MULTRET, 1);
  lua_remove(lua, 1);
  return finish_protected_call(lua, status);
}

int coroutine_create(lua_State* lua) {
  call_wrapped(lua);
  Supervisor::of(lua).watch_coroutine(lua_tothread(lua, -1));
  return 1;
}

int coroutine_wrap(lua_State* lua) {
  call_wrapped(lua);
  lua_getupvalue(lua, -1, 1);
  Supervisor::of(lua).watch_coroutine(lua_tothread(lua, -1));
  lua_pop(lua, 1);
  return 1;
}

int coroutine_resume(lua_State* lua) {
  const int results = call_wrapped(lua);
  Supervisor::of(lua).raise_if_stopped(lua);
  return results;
}

// For the message on top of the stack.
int return_load_error(lua_State* lua) {
  lua_pushnil(lua);
  lua_insert(lua, -2);
  return 2;
}

int control_loadstring(lua_State* lua) {
  const std::string_view code = check_view(lua, 1);
  return compile(lua, code, luaL_optstring(lua, 2, code.data())) ? 1 : return_load_error(lua);
}

// The pieces are gathered first, so that no Lua code runs in the middle of parsing.
int control_load(lua_State* lua) {
  const char* const chunk_name = luaL_optstring(lua, 2, "=(load)");
  luaL_checktype(lua, 1, LUA_TFUNCTION);
  Supervisor& supervisor = Supervisor::of(lua);
  lib::Scratch code(lua);
  for (; code.size() <= kLongestSource; lua_pop(lua, 1)) {
    lua_pushvalue(lua, 1);
    const int status = lua_pcall(lua, 0, 1, 0);
    supervisor.poll(lua);
    supervisor.raise_if_stopped(lua);
    if (status != 0) return return_load_error(lua);
    if (lua_isstring(lua, -1) == 0 && !lua_isnil(lua, -1)) {
      lua_pushliteral(lua, "reader function must return a string");
      return return_load_error(lua);
    }
    const std::string_view piece = to_view(lua, -1);
    if (piece.empty()) break;
    code.append(piece);
  }
  return compile(lua, code.view(), chunk_name) ? 1 : return_load_error(lua);
}

int control_collectgarbage(lua_State* lua) {
  constexpr const char* kNames[] = {"stop", "restart", "collect", "count", "step", "setpause", "setstepmul", nullptr};
  constexpr int kOptions[] = {LUA_GCSTOP, LUA_GCRESTART,  LUA_GCCOLLECT,   LUA_GCCOUNT,
                              LUA_GCSTEP, LUA_GCSETPAUSE, LUA_GCSETSTEPMUL};
  constexpr int kLargestStepKb = 16 * 1024;
  const int option = kOptions[luaL_checkoption(lua, 1, "collect", kNames)];
  const int value = luaL_optint(lua, 2, 0);
  Supervisor& supervisor = Supervisor::of(lua);
  switch (option) {
    case LUA_GCCOUNT: lua_pushnumber(lua, static_cast<double>(supervisor.heap_bytes()) / 1024); break;
    case LUA_GCSTEP: lua_pushboolean(lua, lua_gc(lua, option, std::clamp(value, 0, kLargestStepKb))); break;
    case LUA_GCCOLLECT:
      supervisor.collect(lua);
      lua_pushinteger(lua, 0);
      break;
    default: lua_pushinteger(lua, supervisor.tune_collector(lua, option, value));
  }
  supervisor.raise_if_stopped(lua);
  return 1;
}

}  // namespace

void replace_control_functions(lua_State* lua) {
  lua_pushvalue(lua, LUA_GLOBALSINDEX);
  lib::add_functions(lua, {{"pcall", control_pcall},
                           {"xpcall", control_xpcall},
                           {"load", control_load},
                           {"loadstring", control_loadstring},
                           {"collectgarbage", control_collectgarbage}});
  lua_getfield(lua, -1, "coroutine");
  const int coroutine = lua_gettop(lua);
  wrap_function(lua, coroutine, "create", coroutine_create);
  wrap_function(lua, coroutine, "wrap", coroutine_wrap);
  wrap_function(lua, coroutine, "resume", coroutine_resume);
  lua_pop(lua, 2);
}

}  // namespace perigee::script
