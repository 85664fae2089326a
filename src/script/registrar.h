#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/string_map.h"
#include "script/program.h"
#include "script/supervisor.h"

namespace perigee::script {

struct Function : Program {
  std::optional<std::string> description;
};

// redis.register_function: gathers the functions of the library that is loading.
class Registrar {
 public:
  // Adds register_function to the table on top of the stack.
  void add_to_api(lua_State* lua);

  void open() { is_open_ = true; }
  // Gives what has been registered since open().
  std::vector<Function> close();

 private:
  static int register_function(lua_State* lua);

  bool is_open_ = false;
  std::vector<Function> functions_;
  StringSet names_;
};

}  // namespace perigee::script
