#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "engine/command_table.h"

// The categories of commands, such as @read, which follow from each row's flags and group.
namespace perigee {

inline constexpr std::array<std::string_view, 21> kCategoryNames = {
    "keyspace", "read",   "write",       "set",       "sortedset",  "list",        "hash",
    "string",   "bitmap", "hyperloglog", "geo",       "stream",     "pubsub",      "admin",
    "fast",     "slow",   "blocking",    "dangerous", "connection", "transaction", "scripting"};

// One bit for each, in that order.
using Categories = uint32_t;

// Zero if there is none of that name, which is in lower case.
constexpr Categories category_named(std::string_view name) {
  for (size_t i = 0; i < kCategoryNames.size(); ++i) {
    if (kCategoryNames[i] == name) return Categories{1} << i;
  }
  return 0;
}

Categories categories_of(const CommandEntry& command);
std::vector<std::string_view> category_names(Categories categories);

}  // namespace perigee
