#include "engine/acl/user.h"

#include <algorithm>

#include "base/digest.h"
#include "base/text.h"

namespace perigee {
namespace {

// A word that is no rule at all may be a password without its ">", or the second half of one that has a space.
std::string_view rule_for_error(std::string_view rule) {
  const bool is_harmless = rule.find_first_of("+-~%&(") == 0 && rule.find_first_of("<>#!") == std::string_view::npos;
  return is_harmless ? rule : "(redacted)";
}

// A selector may be spread over several words: "(+get" "~key)".
std::vector<std::string> join_selectors(Argv words) {
  std::vector<std::string> rules;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string_view first = words[i];
    std::string& rule = rules.emplace_back(first);
    while (rule.starts_with('(') && !rule.ends_with(')')) {
      if (++i == words.size())
        throw AclError(concat("Unmatched parenthesis in acl selector starting at '", rule_for_error(first), "'."));
      rule += concat(" ", words[i]);
    }
  }
  return rules;
}

}  // namespace

AclUser::AclUser(std::string_view name, const Environment& environment)
    : name_(name), selectors_{Selector(environment.all_channels)} {
  if (name.empty()) throw AclError("Usernames can't be empty");
  if (has_space_or_nul(name)) throw AclError("Usernames can't contain spaces or null characters");
}

void AclUser::apply(Argv words, const Environment& environment) {
  for (const std::string& rule : join_selectors(words)) {
    try {
      apply_rule(rule, environment);
    } catch (const AclError& error) {
      throw AclError(concat("Error in ACL SETUSER modifier '", rule_for_error(rule), "': ", error.what()));
    }
  }
  for (Selector& selector : selectors_) selector.compile(environment.commands);
}

void AclUser::apply_rule(std::string_view rule, const Environment& environment) {
  if (rule.empty()) return;
  const std::string word = to_lower(rule);
  if (word == "on" || word == "off") {
    enabled_ = word == "on";
  } else if (word == "nopass" || word == "resetpass") {
    any_password_ = word == "nopass";
    hashes_.clear();
  } else if (word == "sanitize-payload" || word == "skip-sanitize-payload") {
    sanitizes_ = word == "sanitize-payload";
  } else if (word == "clearselectors") {
    selectors_.erase(selectors_.begin() + 1, selectors_.end());
  } else if (word == "reset") {
    *this = AclUser(name_, environment);
  } else if (rule.find_first_of("><#!") == 0) {
    apply_password_rule(rule);
  } else if (rule.starts_with('(')) {
    add_selector(rule.substr(1, rule.size() - 2), environment);
  } else {
    selectors_[0].apply(rule, environment.commands);
  }
}

void AclUser::apply_password_rule(std::string_view rule) {
  const bool is_hashed = rule[0] == '#' || rule[0] == '!';
  const std::string hash = is_hashed ? std::string(rule.substr(1)) : sha256_hex(rule.substr(1));
  if (hash.size() != 64 || hash.find_first_not_of("0123456789abcdef") != std::string::npos)
    throw AclError("The password hash must be exactly 64 characters and contain only lowercase hexadecimal characters");
  if (rule[0] == '<' || rule[0] == '!') {
    if (std::erase(hashes_, hash) == 0)
      throw AclError("The password you are trying to remove from the user does not exist");
    return;
  }
  any_password_ = false;
  if (std::find(hashes_.begin(), hashes_.end(), hash) == hashes_.end()) hashes_.push_back(hash);
}

void AclUser::add_selector(std::string_view rules, const Environment& environment) {
  Selector& selector = selectors_.emplace_back(environment.all_channels);
  for (const auto rule : split(rules, ' ')) {
    // Read back from a file, it would end the selector.
    if (rule.ends_with(')')) throw AclError();
    if (!rule.empty()) selector.apply(rule, environment.commands);
  }
}

bool AclUser::accepts(std::string_view hash) const {
  bool matches = any_password_;
  for (const std::string& own : hashes_) matches |= equals_in_constant_time(own, hash);
  return matches && enabled_;
}

std::optional<Denial> AclUser::check(const CommandEntry& command, Argv argv) const {
  std::optional<Denial> closest;
  for (const Selector& selector : selectors_) {
    const auto denial = selector.check(command, argv);
    if (!denial) return std::nullopt;
    closest = std::max(closest, denial);
  }
  return closest;
}

bool AclUser::may_read(std::string_view key) const {
  return std::any_of(selectors_.begin(), selectors_.end(),
                     [&](const Selector& selector) { return selector.allows_key(key, kReads); });
}

bool AclUser::may_receive(std::string_view channel, bool is_pattern) const {
  return std::any_of(selectors_.begin(), selectors_.end(),
                     [&](const Selector& selector) { return selector.allows_channel(channel, is_pattern); });
}

std::vector<std::string_view> AclUser::flags() const {
  std::vector<std::string_view> names = {enabled_ ? "on" : "off"};
  if (any_password_) names.emplace_back("nopass");
  names.emplace_back(sanitizes_ ? "sanitize-payload" : "skip-sanitize-payload");
  return names;
}

std::string AclUser::describe() const {
  std::string words = name_;
  for (const auto flag : flags()) words += concat(" ", flag);
  for (const std::string& hash : hashes_) words += " #" + hash;
  words += " " + selectors_[0].describe();
  for (size_t i = 1; i < selectors_.size(); ++i) words += concat(" (", selectors_[i].describe(), ")");
  return words;
}

}  // namespace perigee
