#pragma once

#include <string>

// Documents made from the tables of commands and settings. They are the same on every machine.
namespace perigee {

class Engine;

// docs/commands.md and docs/settings.md.
std::string command_reference(Engine& engine);
std::string settings_reference(Engine& engine);

// The flags, for --help.
std::string settings_help(Engine& engine);

}  // namespace perigee
