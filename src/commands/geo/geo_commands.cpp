#include "commands/families.h"

namespace perigee {

void add_geo_commands(CommandTable& /*table*/) {}

}  // namespace perigee
