#include "engine/acl/categories.h"

namespace perigee {
namespace {

Categories categories_of_group(const CommandEntry& command) {
  // In the order of Group. Those of pub/sub have a flag instead, which HELP lacks.
  constexpr std::string_view kNames[] = {"keyspace", "string",      "list",       "set", "sortedset", "hash",
                                         "",         "transaction", "connection", "",    "scripting", "hyperloglog",
                                         "geo",      "stream",      "bitmap"};
  if (command.run == nullptr) return 0;
  if (command.name == "sort" || command.name == "sort_ro")
    return category_named("set") | category_named("sortedset") | category_named("list");
  if (command.name == "wait" || command.name == "waitaof") return category_named("connection");
  return category_named(kNames[static_cast<size_t>(command.group)]);
}

}  // namespace

Categories categories_of(const CommandEntry& command) {
  constexpr std::pair<CommandFlags, Categories> kImplied[] = {
      {kKeyspace, category_named("keyspace")}, {kWrite, category_named("write")},
      {kPubSub, category_named("pubsub")},     {kAdmin, category_named("admin")},
      {kBlocking, category_named("blocking")}, {kAdmin | kDangerous, category_named("dangerous")},
  };
  Categories categories = categories_of_group(command) | category_named(command.is(kFast) ? "fast" : "slow");
  for (const auto& [flags, category] : kImplied) categories |= command.is(flags) ? category : 0;
  // It lacks the flag, which would hide it from MONITOR.
  if (command.name == "lastsave" || command.name == "role") categories |= category_named("admin");
  // Being allowed to read is not being allowed to run scripts.
  if (command.is(kReadOnly) && command.group != Group::kScripting) categories |= category_named("read");
  return categories;
}

std::vector<std::string_view> category_names(Categories categories) {
  std::vector<std::string_view> names;
  for (size_t i = 0; i < kCategoryNames.size(); ++i) {
    if ((categories >> i & 1) != 0) names.push_back(kCategoryNames[i]);
  }
  return names;
}

}  // namespace perigee
