#include "commands/families.h"

namespace perigee {

void add_bitmap_commands(CommandTable& /*table*/) {}

}  // namespace perigee
