#pragma once

#include <string>
#include <string_view>

#include "engine/settings.h"

namespace perigee {

// A value as a line of the file gives it: in quotes, or with a unit, where that is called for.
std::string written_value(const Setting& setting, const std::string& value);

// The configuration file that gives the settings as they now are. Comments and order are kept from `old_text`, and
// settings that it lacks are added at its end.
std::string rewritten_config(Settings& settings, std::string_view old_text);

}  // namespace perigee
