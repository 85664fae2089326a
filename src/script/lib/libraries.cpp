#include "script/lib/libraries.h"

namespace perigee::script {

void open_libraries(lua_State* /*lua*/) {}

}  // namespace perigee::script
