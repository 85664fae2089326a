#include "commands/server/command_info.h"

#include <algorithm>

#include "base/text.h"
#include "commands/server/syntax_tree.h"
#include "engine/acl/categories.h"

namespace perigee {
namespace {

// Keys that follow a keyword, which a row finds with find_keys. Without a keyword, no rule can describe them.
struct KeywordSpec {
  std::string_view command;
  KeyAccess access;
  std::string_view keyword;
  int search_from = 0;
  int last = 0;
  int limit = 0;
};

constexpr KeywordSpec kKeywordSpecs[] = {
    {"xread", kReads, "STREAMS", 1, -1, 2},
    {"xreadgroup", kReads, "STREAMS", 4, -1, 2},
    {"georadius", kOverwrites, "STORE", 6},
    {"georadius", kOverwrites, "STOREDIST", 6},
    {"georadiusbymember", kOverwrites, "STORE", 5},
    {"georadiusbymember", kOverwrites, "STOREDIST", 5},
    {"migrate", kTakes, "KEYS", -2, -1},
    {"sort", kReads},
    {"sort", kOverwrites},
    {"sort_ro", kReads},
};

void reply_status_set(Reply& reply, const auto& names) {
  reply.set(names.size());
  for (const auto& name : names) reply.status(name);
}

bool has_movable_keys(const CommandEntry& command) {
  return std::any_of(command.keys.begin(), command.keys.end(), [](const KeySpec& spec) { return spec.counted; }) ||
         std::any_of(std::begin(kKeywordSpecs), std::end(kKeywordSpecs),
                     [&](const KeywordSpec& spec) { return spec.command == command.name; });
}

void reply_command_flags(Reply& reply, const CommandEntry& command) {
  const std::pair<bool, std::string_view> flags[] = {
      {command.is(kWrite), "write"},
      {command.is(kReadOnly), "readonly"},
      {command.is(kDenyOom), "denyoom"},
      {command.is(kAdmin), "admin"},
      {command.is(kPubSub), "pubsub"},
      {command.is(kNoScript), "noscript"},
      {command.is(kBlocking), "blocking"},
      {command.is(kLoading), "loading"},
      {command.is(kStale), "stale"},
      {command.is(kSkipMonitor), "skip_monitor"},
      {command.is(kSkipSlowlog), "skip_slowlog"},
      {command.is(kFast), "fast"},
      {command.is(kNoAuth), "no_auth"},
      {command.is(kRunsScript), "no_mandatory_keys"},
      {command.is(kNoMulti), "no_multi"},
      {has_movable_keys(command), "movablekeys"},
      {command.is(kAllowBusy), "allow_busy"},
  };
  std::vector<std::string_view> names;
  for (const auto& [applies, name] : flags) {
    if (applies) names.push_back(name);
  }
  reply_status_set(reply, names);
}

// The first key, the last and the step, as far as one range can tell them.
void reply_key_range(Reply& reply, const CommandEntry& command) {
  KeySpec range{.step = 0};
  for (const KeySpec& spec : command.keys) {
    if (spec.first == 0 || spec.counted) continue;
    if (range.first == 0) range = spec;
    range.last = spec.last;
  }
  for (const int8_t number : {range.first, range.last, range.step}) reply.integer(number);
}

void reply_categories(Reply& reply, const CommandEntry& command) {
  std::vector<std::string> names;
  for (const auto name : category_names(categories_of(command))) names.push_back(concat("@", name));
  reply_status_set(reply, names);
}

// The fields of its spec come next.
void begin_spec_step(Reply& reply, std::string_view step, std::string_view type, size_t fields) {
  reply.bulk(step);
  reply.map(2);
  reply.field("type", type);
  reply.bulk("spec");
  reply.map(fields);
}

void begin_key_spec(Reply& reply, KeyAccess access) {
  reply.map(3);
  reply.bulk("flags");
  reply_key_flags(reply, access);
}

void reply_range_step(Reply& reply, int last, int step, int limit) {
  begin_spec_step(reply, "find_keys", "range", 3);
  reply.field("lastkey", last);
  reply.field("keystep", step);
  reply.field("limit", limit);
}

void reply_key_spec(Reply& reply, const KeySpec& spec) {
  begin_key_spec(reply, spec.access);
  begin_spec_step(reply, "begin_search", "index", 1);
  reply.field("index", spec.first);
  if (!spec.counted) return reply_range_step(reply, spec.last < 0 ? spec.last : spec.last - spec.first, spec.step, 0);
  begin_spec_step(reply, "find_keys", "keynum", 3);
  reply.field("keynumidx", int64_t{0});
  reply.field("firstkey", 1);
  reply.field("keystep", spec.step);
}

void reply_key_spec(Reply& reply, const KeywordSpec& spec) {
  begin_key_spec(reply, spec.access);
  if (spec.keyword.empty()) {
    for (const auto* step : {"begin_search", "find_keys"}) begin_spec_step(reply, step, "unknown", 0);
    return;
  }
  begin_spec_step(reply, "begin_search", "keyword", 2);
  reply.field("keyword", spec.keyword);
  reply.field("startfrom", spec.search_from);
  reply_range_step(reply, spec.last, 1, spec.limit);
}

void reply_key_specs(Reply& reply, const CommandEntry& command) {
  const Reply::Mark start = reply.open(Aggregate::kSet);
  size_t count = 0;
  const auto add = [&](const auto& spec) {
    reply_key_spec(reply, spec);
    ++count;
  };
  for (const KeySpec& spec : command.keys) {
    if (spec.first != 0) add(spec);
  }
  for (const KeywordSpec& spec : kKeywordSpecs) {
    if (spec.command == command.name) add(spec);
  }
  reply.close(start, Aggregate::kSet, count);
}

void reply_syntax(Reply& reply, const std::vector<SyntaxNode>& nodes) {
  constexpr std::string_view kTypes[] = {"string", "pure-token", "oneof", "block"};
  reply.bulk("arguments");
  reply.array(nodes.size());
  for (const SyntaxNode& node : nodes) {
    std::vector<std::string_view> flags;
    if (node.optional) flags.emplace_back("optional");
    if (node.repeats) flags.emplace_back("multiple");
    if (node.repeats && !node.keyword.empty()) flags.emplace_back("multiple_token");
    const std::string name = to_lower(node.name);

    reply.map(3 + (node.keyword.empty() ? 0 : 1) + (flags.empty() ? 0 : 1));
    reply.field("name", name);
    reply.field("type", node.name == "key" ? "key" : kTypes[static_cast<size_t>(node.kind)]);
    if (!node.keyword.empty()) reply.field("token", node.keyword);
    if (!flags.empty()) {
      reply.bulk("flags");
      reply_status_set(reply, flags);
    }
    node.children.empty() ? reply.field("display_text", name) : reply_syntax(reply, node.children);
  }
}

}  // namespace

void reply_key_flags(Reply& reply, KeyAccess access) {
  constexpr std::string_view kFlags[] = {
      "RO",        "RO access", "RW insert", "RW update", "RW access update", "RW delete",        "RW access delete",
      "OW insert", "OW update", "RM delete", "RW access", "RW access insert", "RW update delete", "not_key"};
  reply_status_set(reply, split(kFlags[static_cast<size_t>(access)], ' '));
}

void reply_command_info(Reply& reply, const CommandEntry& command) {
  reply.array(10);
  reply.bulk(command.name);
  reply.integer(command.arity);
  reply_command_flags(reply, command);
  reply_key_range(reply, command);
  reply_categories(reply, command);
  reply.set(0);  // tips, which are for routing in a cluster
  reply_key_specs(reply, command);
  reply.aggregate(command.subcommands.empty() ? Aggregate::kSet : Aggregate::kArray, command.subcommands.size());
  for (const CommandEntry* subcommand : command.subcommands) reply_command_info(reply, *subcommand);
}

void reply_command_docs(Reply& reply, const CommandEntry& command) {
  constexpr std::string_view kGroups[] = {"generic",   "string",      "list",         "set",        "sorted-set",
                                          "hash",      "pubsub",      "transactions", "connection", "server",
                                          "scripting", "hyperloglog", "geo",          "stream",     "bitmap"};
  reply.map(2 + (command.syntax.empty() ? 0 : 1) + (command.subcommands.empty() ? 0 : 1));
  reply.field("summary", command.summary);
  reply.field("group", kGroups[static_cast<size_t>(command.group)]);
  if (!command.syntax.empty()) reply_syntax(reply, parse_syntax(command.syntax));
  if (command.subcommands.empty()) return;
  reply.bulk("subcommands");
  reply.map(command.subcommands.size());
  for (const CommandEntry* subcommand : command.subcommands) {
    reply.bulk(subcommand->name);
    reply_command_docs(reply, *subcommand);
  }
}

}  // namespace perigee
