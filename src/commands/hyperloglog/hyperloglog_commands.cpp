#include "commands/families.h"

namespace perigee {

void add_hyperloglog_commands(CommandTable& /*table*/) {}

}  // namespace perigee
