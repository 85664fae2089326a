#pragma once

#include <span>
#include <string>

namespace perigee {

// `perigee test`. Returns the exit status, and throws for a mistake in the arguments.
int run_test_command(std::span<const std::string> arguments);

}  // namespace perigee
