#pragma once

#include "script/lua.h"

namespace perigee::script {

// Replaces the stock functions through which a script could escape its supervisor: those that catch errors, start
// coroutines, compile code or steer the collector.
void replace_control_functions(lua_State* lua);

}  // namespace perigee::script
