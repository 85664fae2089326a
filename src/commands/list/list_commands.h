#pragma once

#include "engine/command_table.h"
#include "store/list_writer.h"

namespace perigee {

inline void push_and_notify(Writer<List>& list, ListEnd end, Argv elements) {
  list.push(end, elements);
  list.notify(EventClass::kList, end == ListEnd::kFront ? "lpush" : "rpush");
}

void add_list_pop_commands(CommandTable& table);

}  // namespace perigee
