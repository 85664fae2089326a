#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/settings.h"

// Reads settings in redis-server's two forms: a redis.conf, and flags. Everything here throws SettingError with a
// message for the operator that says where the fault is.
namespace perigee {

struct Directive {
  std::string name;
  std::vector<std::string> values;
  std::string place;  // "redis.conf, line 12" or "the command line"
};

// Leaves `include` lines as they are.
std::vector<Directive> parse_config(std::string_view text, std::string_view file_name);

// A word as a line of the file must spell it.
std::string quote_if_needed(std::string_view word);
// Likewise for each of several that are separated by spaces.
std::string quote_words(std::string_view words);

// [file] [--name value ...] ... A file of "-" is standard input.
void load_arguments(Settings& settings, std::span<const std::string> arguments);

}  // namespace perigee
