#include "commands/families.h"

namespace perigee {

void add_sort_commands(CommandTable& /*table*/) {}

}  // namespace perigee
