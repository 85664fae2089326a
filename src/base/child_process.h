#pragma once

#include <sys/types.h>

#include <vector>

#include "base/function_ref.h"

namespace perigee {

// Forks a child that does `work` and exits with the status that it returns. The child has only the calling thread, the
// standard streams and the descriptors in `kept`, and is killed if its parent dies. Throws std::system_error.
pid_t start_child(std::vector<int> kept, FunctionRef<int()> work);

// Kills the child, and waits for it.
void end_child(pid_t child);

}  // namespace perigee
