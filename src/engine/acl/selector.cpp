#include "engine/acl/selector.h"

#include <algorithm>

#include "base/glob.h"
#include "base/text.h"

namespace perigee {
namespace {

void append_acl_word(std::string& words, std::string_view word) {
  if (!word.empty()) words += concat(words.empty() ? "" : " ", word);
}

AclError pattern_after_all(std::string_view kind, std::string_view items) {
  return AclError(concat("Adding a pattern after the * pattern (or the 'all", kind,
                         "' flag) is not valid and does not have any effect. Try 'reset", kind,
                         "' to start with an empty list of ", items));
}

}  // namespace

bool has_space_or_nul(std::string_view text) {
  return text.find_first_of(std::string_view(" \t\n\v\f\r\0", 7)) != std::string_view::npos;
}

void Selector::apply(std::string_view rule, const CommandTable& table) {
  if (rule.empty() || has_space_or_nul(rule)) throw AclError();
  const std::string word = to_lower(rule);
  if (word == "allkeys" || word == "~*" || word == "resetkeys") {
    all_keys_ = word != "resetkeys";
    keys_.clear();
  } else if (word == "allchannels" || word == "&*" || word == "resetchannels") {
    all_channels_ = word != "resetchannels";
    channels_.clear();
  } else if (word == "allcommands" || word == "+@all" || word == "nocommands" || word == "-@all") {
    all_commands_ = word == "allcommands" || word == "+@all";
    rules_.clear();
  } else if (rule[0] == '~' || rule[0] == '%') {
    add_key_pattern(rule);
  } else if (rule[0] == '&') {
    add_channel_pattern(rule.substr(1));
  } else if (rule[0] == '+' || rule[0] == '-') {
    add_command_rule(parse_command_rule(word, table));
  } else {
    throw AclError();
  }
  allowed_.clear();
}

Selector::CommandRule Selector::parse_command_rule(std::string_view rule, const CommandTable& table) {
  const std::string_view name = rule.substr(1);
  CommandRule parsed{rule[0] == '+', std::string(name)};
  if (name.starts_with('@')) parsed.category = category_named(name.substr(1));
  parsed.command = table.find_full(name);
  if (parsed.category != 0 || parsed.command != nullptr) return parsed;

  const size_t bar = name.rfind('|');
  if (parsed.allows && bar != std::string_view::npos) parsed.command = table.find_full(name.substr(0, bar));
  if (parsed.command != nullptr) {
    if (parsed.command->parent != nullptr) throw AclError("Allowing first-arg of a subcommand is not supported");
    parsed.first_argument = name.substr(bar + 1);
    if (parsed.first_argument.empty()) throw AclError();
    if (parsed.command->subcommands.empty()) return parsed;
  }
  throw AclError("Unknown command or category name in ACL");
}

// Earlier rules that can no longer decide anything are dropped.
void Selector::add_command_rule(CommandRule rule) {
  const std::string family = rule.name + "|";
  std::erase_if(rules_, [&](const CommandRule& old) { return old.name == rule.name || old.name.starts_with(family); });
  rules_.push_back(std::move(rule));
}

void Selector::add_key_pattern(std::string_view rule) {
  if (all_keys_) throw pattern_after_all("keys", "patterns");
  const size_t tilde = std::min(rule.find('~'), rule.size());
  uint8_t rights = tilde == 0 ? kMayReadWrite : 0;
  for (size_t i = 1; i < tilde; ++i) {
    const char letter = to_lower(rule[i]);
    if (letter != 'r' && letter != 'w') throw AclError();
    rights |= letter == 'r' ? kMayRead : kMayWrite;
  }
  if (rights == 0) throw AclError();
  const std::string_view glob = rule.substr(std::min(tilde + 1, rule.size()));
  auto same = std::find_if(keys_.begin(), keys_.end(), [&](const KeyPattern& key) { return key.glob == glob; });
  if (same == keys_.end()) same = keys_.insert(same, {std::string(glob), 0});
  same->rights |= rights;
  // It would be described as ~*, after which no other pattern could be read back.
  if (same->glob != "*" || same->rights != kMayReadWrite) return;
  all_keys_ = true;
  keys_.clear();
}

void Selector::add_channel_pattern(std::string_view glob) {
  if (all_channels_) throw pattern_after_all("channels", "channels");
  if (std::find(channels_.begin(), channels_.end(), glob) == channels_.end()) channels_.emplace_back(glob);
}

void Selector::compile(const CommandTable& table) {
  allowed_.clear();
  for (const CommandEntry& command : table.all()) allowed_.push_back(rules_allow(command, {}));
}

bool Selector::CommandRule::covers(const CommandEntry& called, Argv argv) const {
  if (command == nullptr) return (categories_of(called) & category) != 0;
  if (first_argument.empty()) return command == &called || command == called.parent;
  return command == &called && argv.size() > 1 && equals_ignoring_case(argv[1], first_argument);
}

bool Selector::rules_allow(const CommandEntry& command, Argv argv) const {
  if (command.is(kNoAuth)) return true;
  const auto last =
      std::find_if(rules_.rbegin(), rules_.rend(), [&](const CommandRule& rule) { return rule.covers(command, argv); });
  return last != rules_.rend() ? last->allows : all_commands_;
}

std::optional<Denial> Selector::check(const CommandEntry& command, Argv argv) const {
  const bool known_to_be_allowed = command.id < allowed_.size() && allowed_[command.id];
  if (!known_to_be_allowed && !rules_allow(command, argv)) return Denial{Denial::Reason::kCommand};
  if (command.is(kPubSub)) return check_channels(command, argv);
  std::optional<Denial> denial;
  if (all_keys_) return denial;
  command.for_each_key(argv, [&](size_t position, KeyAccess access) {
    if (!denial && !allows_key(argv[position], access)) denial = {Denial::Reason::kKey, position};
  });
  return denial;
}

std::optional<Denial> Selector::check_channels(const CommandEntry& command, Argv argv) const {
  const bool is_pattern = command.name == "psubscribe";
  const bool subscribes = is_pattern || command.name == "subscribe" || command.name == "ssubscribe";
  const size_t end = subscribes ? argv.size() : command.name.ends_with("publish") ? 2 : 0;
  for (size_t position = 1; position < end; ++position) {
    if (!allows_channel(argv[position], is_pattern)) return Denial{Denial::Reason::kChannel, position};
  }
  return std::nullopt;
}

bool Selector::allows_key(std::string_view key, KeyAccess access) const {
  const bool only_reads = access == kReads || access == kReadsCaches;
  const bool reads = only_reads || access == kReadsUpdates || access == kReadsInserts || access == kTakes;
  const bool writes = !only_reads && access != kInspects;
  const uint8_t needed = (reads ? kMayRead : 0) | (writes ? kMayWrite : 0);
  return all_keys_ || std::any_of(keys_.begin(), keys_.end(), [&](const KeyPattern& pattern) {
           return (pattern.rights & needed) == needed && glob_matches(pattern.glob, key);
         });
}

bool Selector::allows_channel(std::string_view name, bool is_pattern) const {
  return all_channels_ || std::any_of(channels_.begin(), channels_.end(), [&](const std::string& glob) {
           return is_pattern ? glob == name : glob_matches(glob, name);
         });
}

bool Selector::reads_every_key() const {
  return all_keys_ || std::any_of(keys_.begin(), keys_.end(), [](const KeyPattern& pattern) {
           return pattern.glob == "*" && (pattern.rights & kMayRead) != 0;
         });
}

std::string Selector::describe_commands() const {
  std::string words = all_commands_ ? "+@all" : "-@all";
  for (const CommandRule& rule : rules_) words += concat(rule.allows ? " +" : " -", rule.name);
  return words;
}

std::string Selector::describe_keys() const {
  std::string words = all_keys_ ? "~*" : "";
  for (const auto& [glob, rights] : keys_)
    append_acl_word(words, concat(rights == kMayRead ? "%R" : rights == kMayWrite ? "%W" : "", "~", glob));
  return words;
}

std::string Selector::describe_channels() const {
  std::string words = all_channels_ ? "&*" : "";
  for (const std::string& glob : channels_) append_acl_word(words, "&" + glob);
  return words;
}

std::string Selector::describe() const {
  std::string words = describe_keys();
  if (!all_channels_) append_acl_word(words, "resetchannels");
  append_acl_word(words, describe_channels());
  append_acl_word(words, describe_commands());
  return words;
}

}  // namespace perigee
