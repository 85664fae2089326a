#pragma once

#include "engine/command_table.h"

namespace perigee {

void add_hash_read_commands(CommandTable& table);
void add_field_expiry_commands(CommandTable& table);

}  // namespace perigee
