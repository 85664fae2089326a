#pragma once

#include "script/bridge.h"

namespace perigee::script {

// Pushes the `redis` table of scripts and functions.
void push_redis_api(lua_State* lua, Bridge& bridge);

// Pushes the part of it that also serves a library while it loads: the log and the version.
void push_basic_redis_api(lua_State* lua, Bridge& bridge);

}  // namespace perigee::script
