#include "commands/families.h"

namespace perigee {

void add_list_commands(CommandTable& /*table*/) {}

}  // namespace perigee
