#pragma once

#include <string>
#include <string_view>

#include "engine/engine.h"

// The commands that are about the server and its clients, not about data.
namespace perigee {

inline constexpr CommandFlags kAnyTime = kLoading | kStale;
inline constexpr CommandFlags kOwnConnection = kAnyTime | kNoScript;
inline constexpr CommandFlags kOperatorOnly = kAnyTime | kNoScript | kAdmin;

void add_connection_commands(CommandTable& table);
void add_client_commands(CommandTable& table);
void add_client_list_commands(CommandTable& table);
void add_client_tracking_commands(CommandTable& table);
void add_config_commands(CommandTable& table);
void add_pubsub_commands(CommandTable& table);
void add_acl_commands(CommandTable& table);
void add_command_commands(CommandTable& table);
void add_latency_commands(CommandTable& table);
void add_memory_commands(CommandTable& table);
void add_standalone_commands(CommandTable& table);
void add_info_command(CommandTable& table);
void add_info_sections(Engine& engine);

[[noreturn]] void fail_subcommand_syntax(const Context& ctx);

// Fails unless it can be one field of CLIENT LIST.
std::string_view checked_client_name(std::string_view name);

}  // namespace perigee
