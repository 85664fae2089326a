#pragma once

namespace perigee {

class CommandTable;
class Persistence;

void add_save_commands(CommandTable& table, Persistence& owner);
void add_dump_commands(CommandTable& table, Persistence& owner);
void add_migrate_command(CommandTable& table, Persistence& owner);
void add_debug_command(CommandTable& table, Persistence& owner);

}  // namespace perigee
