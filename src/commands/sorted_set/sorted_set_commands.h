#pragma once

#include "engine/command_table.h"

namespace perigee {

void add_sorted_set_range_commands(CommandTable& table);
void add_sorted_set_pop_commands(CommandTable& table);
void add_sorted_set_algebra_commands(CommandTable& table);

}  // namespace perigee
