#include "commands/families.h"

namespace perigee {

void add_sorted_set_commands(CommandTable& /*table*/) {}

}  // namespace perigee
