#pragma once

#include <string_view>
#include <vector>

#include "script/scripting.h"

namespace perigee::script {

// A cached script or a function, with the source that its line numbers refer to.
struct StoredProgram {
  Program* program;
  std::string_view source;
};

// The costliest first.
std::vector<StoredProgram> stored_programs(const Scripting& owner);

// Those with this name, or with a digest that begins so. Throws CommandError if there is none.
std::vector<StoredProgram> programs_called(const Scripting& owner, std::string_view name);

}  // namespace perigee::script
