#pragma once

#include "engine/command_table.h"

namespace perigee {

void add_string_assignment_commands(CommandTable& table);
void add_lcs_command(CommandTable& table);

}  // namespace perigee
