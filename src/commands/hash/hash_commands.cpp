#include "commands/families.h"

namespace perigee {

void add_hash_commands(CommandTable& /*table*/) {}

}  // namespace perigee
