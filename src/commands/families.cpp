#include "commands/families.h"

#include "engine/engine.h"

namespace perigee {

void add_commands(Engine& engine) {
  for (const auto add :
       {add_string_commands, add_key_commands, add_expire_commands, add_database_commands, add_transaction_commands,
        add_hash_commands, add_list_commands, add_set_commands, add_sorted_set_commands, add_geo_commands,
        add_sort_commands, add_stream_commands, add_bitmap_commands, add_hyperloglog_commands}) {
    add(engine.commands);
  }
  add_server_commands(engine);
}

}  // namespace perigee
