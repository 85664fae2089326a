#pragma once

namespace perigee {

class CommandTable;
class Engine;

// Registers every command of this layer, with the settings and INFO sections that go with them.
void add_commands(Engine& engine);

void add_string_commands(CommandTable& table);
void add_key_commands(CommandTable& table);
void add_expire_commands(CommandTable& table);
void add_database_commands(CommandTable& table);
void add_transaction_commands(CommandTable& table);

void add_hash_commands(CommandTable& table);
void add_list_commands(CommandTable& table);
void add_set_commands(CommandTable& table);
void add_sorted_set_commands(CommandTable& table);
void add_geo_commands(CommandTable& table);
void add_sort_commands(CommandTable& table);
void add_stream_commands(CommandTable& table);
void add_bitmap_commands(CommandTable& table);
void add_hyperloglog_commands(CommandTable& table);
void add_server_commands(Engine& engine);

}  // namespace perigee
