#include "support/bare_lua.h"

#include <cstdlib>

#include "script/lib/libraries.h"

namespace perigee::test {

BareLua::BareLua() : lua_(lua_newstate(allocate, static_cast<RunGuard*>(this))) {
  luaL_openlibs(lua_);
  run(R"(
    local function copy(from) local to = {} for name, value in pairs(from) do to[name] = value end return to end
    stock = copy(_G)
    stock.string, stock.table = copy(string), copy(table))");
  script::open_libraries(lua_);
}

BareLua::~BareLua() { lua_close(lua_); }

std::string BareLua::run(std::string_view source, std::initializer_list<std::string_view> arguments) {
  ++run_id_;
  polls_ = 0;
  lua_newtable(lua_);
  for (int index = 0; const std::string_view argument : arguments) {
    script::push(lua_, argument.empty() ? "" : argument);
    lua_rawseti(lua_, -2, ++index);
  }
  lua_setglobal(lua_, "ARGV");
  const bool failed =
      luaL_loadbuffer(lua_, source.data(), source.size(), "=test") != 0 || lua_pcall(lua_, 0, 1, 0) != 0;
  std::string result = failed ? "error: " : "";
  result += lua_isstring(lua_, -1) != 0 ? script::to_view(lua_, -1) : luaL_typename(lua_, -1);
  lua_settop(lua_, 0);
  return result;
}

void BareLua::limit_polls(uint64_t count) {
  poll_limit_ = count;
  attention_ = true;
}

void BareLua::attend(lua_State* lua) {
  if (++polls_ < poll_limit_) return;
  script::push(lua, kStopped);
  lua_error(lua);
}

void BareLua::require_memory(lua_State* lua, size_t bytes) {
  if (memory_used_ + bytes <= memory_limit_) return;
  script::push(lua, kOverLimit);
  lua_error(lua);
}

void* BareLua::allocate(void* guard, void* block, size_t old_size, size_t new_size) {
  static_cast<BareLua*>(static_cast<RunGuard*>(guard))->memory_used_ += new_size - old_size;
  if (new_size > 0) return std::realloc(block, new_size);
  std::free(block);
  return nullptr;
}

}  // namespace perigee::test
