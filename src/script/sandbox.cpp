#include "script/sandbox.h"

#include <algorithm>
#include <ctime>

#include "script/control_functions.h"
#include "script/lib/libraries.h"
#include "script/lib/openers.h"
#include "script/read_only.h"

namespace perigee::script {
namespace {

constexpr const char* kLibraryNames[] = {"bit",   "cjson",  "cmsgpack", "coroutine", "math", "os",
                                         "redis", "server", "string",   "struct",    "table"};

constexpr const char* kHarmlessGlobals[] = {"_VERSION", "assert", "collectgarbage", "error",        "gcinfo",
                                            "ipairs",   "next",   "pairs",          "pcall",        "rawequal",
                                            "rawget",   "rawset", "select",         "setmetatable", "tonumber",
                                            "tostring", "type",   "unpack",         "xpcall"};

// These lead to the guarded globals or to a proxy, which the plain functions would not respect.
constexpr const char* kRevealingGlobals[] = {"_G", "getmetatable", "load", "loadstring"};

int os_clock(lua_State* lua) {
  lua_pushnumber(lua, static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
  return 1;
}

int raise_unknown_name(lua_State* lua) {
  if (lua_isstring(lua, 2) == 0) raise(lua, "Second argument to luaProtectedTableError must be a string or number");
  raise(lua, "Script attempted to access nonexistent global variable '%s'", lua_tostring(lua, 2));
}

// Pops the `redis` table.
void open_plain_globals(lua_State* lua) {
  lua_pushvalue(lua, -1);
  lua_setglobal(lua, "server");
  lua_setglobal(lua, "redis");
  for (const lua_CFunction open : {luaopen_base, luaopen_table, luaopen_string, luaopen_math}) {
    lua_pushcfunction(lua, open);
    lua_call(lua, 0, 0);
  }
  lua_newtable(lua);
  lib::add_functions(lua, {{"clock", os_clock}});
  lua_setglobal(lua, "os");
  open_libraries(lua);
  replace_control_functions(lua);
}

void replace_with_copy(lua_State* lua) {
  lua_newtable(lua);
  for (lua_pushnil(lua); lua_next(lua, -3) != 0;) {
    lua_pushvalue(lua, -2);
    lua_insert(lua, -2);
    lua_rawset(lua, -4);
  }
  lua_replace(lua, -2);
}

// Only the names listed above get in.
void push_new_guarded_globals(lua_State* lua) {
  lua_newtable(lua);
  const int guarded = lua_gettop(lua);
  const auto copy_global = [&](const char* name) {
    lua_getglobal(lua, name);
    lua_setfield(lua, guarded, name);
  };
  std::for_each(std::begin(kHarmlessGlobals), std::end(kHarmlessGlobals), copy_global);
  std::for_each(std::begin(kRevealingGlobals), std::end(kRevealingGlobals), copy_global);
  guard_base_functions(lua, guarded);
  for (const char* name : kLibraryNames) {
    lua_getglobal(lua, name);
    if (name == std::string_view("table")) {
      replace_with_copy(lua);
      guard_table_functions(lua, lua_gettop(lua));
    }
    make_read_only(lua);
    lua_setfield(lua, guarded, name);
  }
  lua_getfield(lua, guarded, "redis");
  lua_setfield(lua, guarded, "server");
}

// Hides the metatable of the value on top of the stack behind a read-only one, whose __index is a guarded global.
void disguise_metatable(lua_State* lua, int guarded, const char* index_name) {
  lua_newtable(lua);
  lua_getfield(lua, guarded, index_name);
  lua_setfield(lua, -2, "__index");
  make_read_only(lua);
  show_as_metatable(lua);
}

bool is_among(const auto& names, std::string_view name) {
  return std::find(std::begin(names), std::end(names), name) != std::end(names);
}

}  // namespace

Sandbox::Sandbox(const std::shared_ptr<lua_State>& state) {
  lua_State* const lua = state.get();
  open_plain_globals(lua);
  push_new_guarded_globals(lua);
  const int guarded = lua_gettop(lua);
  lua_pushvalue(lua, LUA_GLOBALSINDEX);
  plain_ = Anchor(state);

  lua_pushliteral(lua, "");
  disguise_metatable(lua, guarded, "string");
  lua_pop(lua, 1);

  // From here on, whatever is compiled starts with the proxy for its environment.
  lua_pushvalue(lua, guarded);
  make_read_only(lua);
  lua_pushvalue(lua, -1);
  lua_setfield(lua, guarded, "_G");
  disguise_metatable(lua, guarded, "_G");
  lua_replace(lua, LUA_GLOBALSINDEX);

  refuse_unknown_names(lua);
  guarded_ = Anchor(state);
}

bool Sandbox::may_use_plain_globals(const CodeFacts& facts) {
  return !facts.assigns_globals && std::none_of(facts.globals.begin(), facts.globals.end(), [](const auto& global) {
    const auto& [name, use] = global;
    return is_among(kRevealingGlobals, name) || (use.kind == TableUse::kAny && is_among(kLibraryNames, name));
  });
}

void Sandbox::furnish(lua_State* lua, const CodeFacts& facts) const {
  if (may_use_plain_globals(facts)) {
    lua_rawgeti(lua, LUA_REGISTRYINDEX, plain_.slot());
    for (const auto& [name, use] : facts.globals) {
      if (!is_among(kHarmlessGlobals, name) && !is_among(kLibraryNames, name)) continue;
      push(lua, name);
      lua_getfield(lua, -2, name.c_str());
      lua_rawset(lua, -4);
    }
    lua_pop(lua, 1);
  }
  lua_getmetatable(lua, LUA_GLOBALSINDEX);
  lua_setmetatable(lua, -2);
}

void refuse_unknown_names(lua_State* lua) {
  lua_newtable(lua);
  lib::add_functions(lua, {{"__index", raise_unknown_name}});
  lua_setmetatable(lua, -2);
}

}  // namespace perigee::script
