#pragma once

#include "engine/command_table.h"
#include "resp/reply.h"

// A row of the command table in the forms that COMMAND gives.
namespace perigee {

void reply_command_info(Reply& reply, const CommandEntry& command);
void reply_command_docs(Reply& reply, const CommandEntry& command);
void reply_key_flags(Reply& reply, KeyAccess access);

}  // namespace perigee
