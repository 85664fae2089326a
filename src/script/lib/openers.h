#pragma once

#include <initializer_list>

#include "script/lua.h"

// The parts of open_libraries(). Each adds its functions to the table on top of the stack.
namespace perigee::script::lib {

void add_base_functions(lua_State* lua);
void add_math_random(lua_State* lua);
void add_string_functions(lua_State* lua);
void add_string_format(lua_State* lua);
void add_string_patterns(lua_State* lua);
void add_table_functions(lua_State* lua);
void add_table_sort(lua_State* lua);
void add_cjson(lua_State* lua);
void add_cmsgpack_pack(lua_State* lua);
void add_cmsgpack_unpack(lua_State* lua);
void add_struct(lua_State* lua);
void add_bit(lua_State* lua);

void add_functions(lua_State* lua, std::initializer_list<luaL_Reg> functions);

// Pops a value, which becomes the upvalue of each function, and adds them to the table below it.
void add_closures(lua_State* lua, std::initializer_list<luaL_Reg> functions);

void add_name_and_version(lua_State* lua, const char* name, const char* version);

}  // namespace perigee::script::lib
