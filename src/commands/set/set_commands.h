#pragma once

#include "engine/context.h"
#include "types/set.h"

namespace perigee {

void add_set_algebra_commands(CommandTable& table);

// A missing set is empty.
void reply_members(Reply& reply, const Set* set);

}  // namespace perigee
