#include <algorithm>

#include "base/string_map.h"
#include "commands/server/server_commands.h"
#include "engine/info.h"

namespace perigee {
namespace {

// Redis's sections in its order, then any others.
std::vector<std::string_view> info_section_order(const InfoSections& sections) {
  std::vector<std::string_view> order = {"Server",       "Clients", "Memory",  "Persistence",  "Stats",
                                         "Replication",  "CPU",     "Modules", "Commandstats", "Errorstats",
                                         "Latencystats", "Cluster", "Keyspace"};
  for (const auto& contribution : sections.all()) {
    if (std::find(order.begin(), order.end(), contribution.section) == order.end())
      order.push_back(contribution.section);
  }
  return order;
}

bool is_section_wanted(const StringSet& asked, std::string_view section) {
  if (asked.contains(to_lower(section)) || asked.contains("all") || asked.contains("everything")) return true;
  return (asked.empty() || asked.contains("default")) && section != "Commandstats" && section != "Latencystats";
}

void server_info(Context& ctx, Args args) {
  StringSet asked;
  for (const auto name : args.rest()) asked.insert(to_lower(name));
  const InfoSections& sections = ctx.engine.info();
  std::string text;
  InfoWriter writer(text);
  for (const auto section : info_section_order(sections)) {
    if (!is_section_wanted(asked, section)) continue;
    text += concat(text.empty() ? "" : "\r\n", "# ", section, "\r\n");
    for (const auto& contribution : sections.all()) {
      if (contribution.section == section) contribution.write(writer);
    }
  }
  ctx.reply.text(text);
}

constexpr Command kInfoCommand[] = {
    {.name = "info",
     .arity = -1,
     .flags = kAnyTime | kDangerous,
     .run = server_info,
     .syntax = "[section [section ...]]",
     .summary = "Get the server's state and statistics."},
};

}  // namespace

void add_info_command(CommandTable& table) { table.add(Group::kServer, kInfoCommand); }

}  // namespace perigee
