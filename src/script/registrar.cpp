#include "script/registrar.h"

#include "script/bridge.h"
#include "script/bytecode.h"
#include "script/lib/openers.h"
#include "script/shebang.h"

// Mistakes are thrown as CommandError, and become Lua errors in one place.
namespace perigee::script {
namespace {

Compiled keep_callback(lua_State* lua, int index) {
  lua_pushvalue(lua, index);
  const CodeFacts facts = study_bytecode(lua);
  // A library's body cannot reach coroutines, so this is the main thread.
  return {Anchor(Supervisor::of(lua).state()), facts.parameters[0], facts.parameters[1]};
}

std::string registered_text(lua_State* lua, int index, std::string_view error) {
  if (lua_isstring(lua, index) == 0) fail(error);
  Supervisor::of(lua).require_memory(lua, lua_objlen(lua, index));
  return std::string(to_view(lua, index));
}

ProgramFlags read_function_flags(lua_State* lua) {
  if (!lua_istable(lua, -1)) {
    fail("ERR flags argument to redis.register_function must be a table representing function flags");
  }
  ProgramFlags flags = 0;
  for (int i = 1; lua_rawgeti(lua, -1, i), !lua_isnil(lua, -1); ++i) {
    const auto flag = parse_program_flag(to_lower(to_view(lua, -1)));
    if (!flag) fail("ERR unknown flag given");
    flags |= *flag;
    lua_pop(lua, 1);
  }
  lua_pop(lua, 1);
  return flags;
}

Function read_named_registration(lua_State* lua) {
  if (!lua_istable(lua, 1)) {
    fail(
        "ERR calling redis.register_function with a single argument is only applicable to Lua table (representing "
        "named arguments).");
  }
  Function function;
  std::optional<std::string> name;
  for (lua_pushnil(lua); lua_next(lua, 1) != 0; lua_pop(lua, 1)) {
    const std::string key =
        to_lower(registered_text(lua, -2, "ERR named argument key given to redis.register_function is not a string"));
    if (key == "function_name") {
      name = registered_text(lua, -1, "ERR function_name argument given to redis.register_function must be a string");
    } else if (key == "description") {
      function.description =
          registered_text(lua, -1, "ERR description argument given to redis.register_function must be a string");
    } else if (key == "callback") {
      if (!lua_isfunction(lua, -1)) fail("ERR callback argument given to redis.register_function must be a function");
      function.compiled = keep_callback(lua, -1);
    } else if (key == "flags") {
      function.flags = read_function_flags(lua);
    } else {
      fail("ERR unknown argument given to redis.register_function");
    }
  }
  if (!name) fail("ERR redis.register_function must get a function name argument");
  if (!function.compiled.function) fail("ERR redis.register_function must get a callback argument");
  function.name = std::move(*name);
  return function;
}

Function read_registration(lua_State* lua) {
  if (lua_gettop(lua) == 1) return read_named_registration(lua);
  if (lua_gettop(lua) != 2) fail("ERR wrong number of arguments to redis.register_function");
  Function function;
  function.name = registered_text(lua, 1, "ERR first argument to redis.register_function must be a string");
  if (!lua_isfunction(lua, 2)) fail("ERR second argument to redis.register_function must be a function");
  function.compiled = keep_callback(lua, 2);
  return function;
}

}  // namespace

void Registrar::add_to_api(lua_State* lua) {
  lua_pushlightuserdata(lua, this);
  lib::add_closures(lua, {{"register_function", register_function}});
}

std::vector<Function> Registrar::close() {
  is_open_ = false;
  names_.clear();
  return std::exchange(functions_, {});
}

int Registrar::register_function(lua_State* lua) {
  auto& self = *static_cast<Registrar*>(lua_touserdata(lua, lua_upvalueindex(1)));
  try {
    if (!self.is_open_) fail("ERR redis.register_function can only be called on FUNCTION LOAD command");
    Function function = read_registration(lua);
    check_library_name(function.name);
    if (!self.names_.insert(function.name).second) fail("ERR Function already exists in the library");
    function.kind = Program::Kind::kFunction;
    function.id = function.name;
    self.functions_.push_back(std::move(function));
  } catch (const CommandError& error) {
    raise_reply(lua, error.text());
  }
  return 0;
}

}  // namespace perigee::script
