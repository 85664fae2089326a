#pragma once

#include "engine/command_table.h"

namespace perigee {

void add_stream_read_commands(CommandTable& table);
void add_stream_group_commands(CommandTable& table);
void add_stream_pending_commands(CommandTable& table);
void add_stream_info_commands(CommandTable& table);

}  // namespace perigee
