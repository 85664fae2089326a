#pragma once

#include <string>
#include <vector>

#include "engine/acl/selector.h"

namespace perigee {

// A name, the hashes of its passwords, and what it may do. A new one is off and may do nothing.
class AclUser {
 public:
  struct Environment {
    const CommandTable& commands;
    bool all_channels;  // what a new selector begins with
  };

  // Throws AclError for a name that could not be read back from a file.
  AclUser(std::string_view name, const Environment& environment);

  // The words of ACL SETUSER. Throws AclError, with the rule at fault, and is then left half changed.
  void apply(Argv words, const Environment& environment);

  const std::string& name() const { return name_; }
  bool needs_no_password() const { return enabled_ && any_password_; }
  bool takes_any_password() const { return any_password_; }
  // `hash` is sha256_hex() of a password. The time taken does not depend on it.
  bool accepts(std::string_view hash) const;

  bool is_unlimited() const { return selectors_[0].is_unlimited(); }
  std::optional<Denial> check(const CommandEntry& command, Argv argv) const;
  bool may_read(std::string_view key) const;
  bool may_receive(std::string_view channel, bool is_pattern) const;

  std::vector<std::string_view> flags() const;
  const std::vector<std::string>& password_hashes() const { return hashes_; }
  // The first is the user's own, and the rest were given in parentheses.
  const std::vector<Selector>& selectors() const { return selectors_; }
  // Its name and the rules that make it, separated by spaces.
  std::string describe() const;

 private:
  void apply_rule(std::string_view rule, const Environment& environment);
  void apply_password_rule(std::string_view rule);
  void add_selector(std::string_view rules, const Environment& environment);

  std::string name_;
  bool enabled_ = false;
  bool any_password_ = false;
  // Only shown: Perigee checks every payload of RESTORE.
  bool sanitizes_ = true;
  std::vector<std::string> hashes_;
  std::vector<Selector> selectors_;
};

}  // namespace perigee
