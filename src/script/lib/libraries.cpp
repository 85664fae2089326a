#include "script/lib/libraries.h"

#include "script/lib/openers.h"

namespace perigee::script {
namespace lib {

void add_functions(lua_State* lua, std::initializer_list<luaL_Reg> functions) {
  for (const auto& [name, function] : functions) {
    lua_pushcfunction(lua, function);
    lua_setfield(lua, -2, name);
  }
}

void add_closures(lua_State* lua, std::initializer_list<luaL_Reg> functions) {
  for (const auto& [name, function] : functions) {
    lua_pushvalue(lua, -1);
    lua_pushcclosure(lua, function, 1);
    lua_setfield(lua, -3, name);
  }
  lua_pop(lua, 1);
}

void add_name_and_version(lua_State* lua, const char* name, const char* version) {
  lua_pushstring(lua, name);
  lua_setfield(lua, -2, "_NAME");
  lua_pushstring(lua, version);
  lua_setfield(lua, -2, "_VERSION");
}

}  // namespace lib

void open_libraries(lua_State* lua) {
  constexpr struct {
    const char* global;
    void (*add)(lua_State*);
  } kParts[] = {
      {"_G", lib::add_base_functions},       {"math", lib::add_math_random},
      {"string", lib::add_string_functions}, {"string", lib::add_string_format},
      {"string", lib::add_string_patterns},  {"table", lib::add_table_functions},
      {"table", lib::add_table_sort},        {"cjson", lib::add_cjson},
      {"cmsgpack", lib::add_cmsgpack_pack},  {"cmsgpack", lib::add_cmsgpack_unpack},
      {"struct", lib::add_struct},           {"bit", lib::add_bit},
  };
  for (const auto& [global, add] : kParts) {
    luaL_findtable(lua, LUA_GLOBALSINDEX, global, 0);
    add(lua);
    lua_pop(lua, 1);
  }
}

}  // namespace perigee::script
