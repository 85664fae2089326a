#pragma once

#include <string_view>
#include <vector>

#include "base/string_map.h"
#include "script/lua.h"
#include "script/program.h"

// Proves from a function's bytecode what it can do with the tables that it is given. Where there is no proof, the
// answer is kAnyUse.
namespace perigee::script {

struct CodeFacts {
  // Of the function and all those inside it.
  bool assigns_globals = false;
  StringMap<TableUse> globals;
  // Its own first two.
  TableUse parameters[2] = {kAnyUse, kAnyUse};

  TableUse use_of(std::string_view global) const {
    const auto found = globals.find(global);
    return found != globals.end() ? found->second : TableUse();
  }
};

// For the function on top of the stack, which stays there.
CodeFacts study_bytecode(lua_State* lua);
// Likewise: the lines at which a line hook can fire, in no order and with repeats.
std::vector<int> lines_with_code(lua_State* lua);

}  // namespace perigee::script
