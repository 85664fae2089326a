#pragma once

#include <string_view>

#include "engine/service.h"

// The options of SHUTDOWN, which settings can also give to a signal.
namespace perigee {

class Settings;

// False for a word that is not SAVE, NOSAVE, NOW or FORCE, or that contradicts an earlier one.
bool add_shutdown_option(ShutdownRequest& request, std::string_view word);

void add_shutdown_settings(Settings& settings);
// For SIGINT or SIGTERM.
ShutdownRequest shutdown_for_signal(Settings& settings, int signal);

}  // namespace perigee
