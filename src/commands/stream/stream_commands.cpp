#include "commands/families.h"

namespace perigee {

void add_stream_commands(CommandTable& /*table*/) {}

}  // namespace perigee
