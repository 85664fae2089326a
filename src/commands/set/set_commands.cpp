#include "commands/families.h"

namespace perigee {

void add_set_commands(CommandTable& /*table*/) {}

}  // namespace perigee
