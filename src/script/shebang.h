#pragma once

#include <string>
#include <string_view>

#include "script/program.h"

// The "#!lua" line. A byte order mark may come before it. These throw CommandError.
namespace perigee::script {

struct Header {
  ProgramFlags flags = 0;
  std::string name;
  // What is left for Lua, with each line at its own number.
  std::string_view code;
  bool name_is_declared = false;
};

// A script that gives no name is named by its first line of text.
Header parse_script_header(std::string_view source);
Header parse_library_header(std::string_view source);

// For libraries and functions alike.
void check_library_name(std::string_view name);

}  // namespace perigee::script
