#pragma once

#include <string_view>
#include <vector>

#include "engine/context.h"

namespace perigee {

// The call's arguments as SLOWLOG and MONITOR may show them: with "(redacted)" for anything that could be a password.
std::vector<std::string_view> without_secrets(const Context& ctx);

}  // namespace perigee
