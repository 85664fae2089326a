#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "engine/acl/categories.h"

namespace perigee {

// Why a rule was not taken. It never holds a password.
class AclError : public std::runtime_error {
 public:
  explicit AclError(const std::string& reason = "Syntax error") : std::runtime_error(reason) {}
};

// Why a call is not allowed. The greater of two is the one that came closer to being allowed.
struct Denial {
  enum class Reason : uint8_t { kCommand, kKey, kChannel, kPassword };

  Reason reason;
  size_t position = 0;  // of the key or the channel

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the 0 in the code that the compiler writes for this.
  std::strong_ordering operator<=>(const Denial&) const = default;
};

// Commands, with the keys and channels that they may be used on. A call must pass one selector whole.
class Selector {
 public:
  explicit Selector(bool all_channels) : all_channels_(all_channels) {}

  // One rule, such as "+get", "~cache:*" or "resetchannels". Throws AclError.
  void apply(std::string_view rule, const CommandTable& table);
  // After the last rule, to make check() quick.
  void compile(const CommandTable& table);

  std::optional<Denial> check(const CommandEntry& command, Argv argv) const;
  bool allows_key(std::string_view key, KeyAccess access) const;
  // A pattern is allowed only if it is one of ours, letter for letter.
  bool allows_channel(std::string_view name, bool is_pattern) const;
  bool reads_every_key() const;
  bool is_unlimited() const { return all_commands_ && rules_.empty() && all_keys_ && all_channels_; }

  // As rules, separated by spaces.
  std::string describe_commands() const;
  std::string describe_keys() const;
  std::string describe_channels() const;
  std::string describe() const;

 private:
  static constexpr uint8_t kMayRead = 1;
  static constexpr uint8_t kMayWrite = 2;
  static constexpr uint8_t kMayReadWrite = kMayRead | kMayWrite;

  struct KeyPattern {
    std::string glob;
    uint8_t rights;
  };

  // For a category, a command, or a command with a certain first argument.
  struct CommandRule {
    bool allows;
    std::string name;
    Categories category = 0;
    const CommandEntry* command = nullptr;
    std::string first_argument;

    bool covers(const CommandEntry& called, Argv argv) const;
  };

  static CommandRule parse_command_rule(std::string_view rule, const CommandTable& table);
  void add_command_rule(CommandRule rule);
  void add_key_pattern(std::string_view rule);
  void add_channel_pattern(std::string_view glob);
  bool rules_allow(const CommandEntry& command, Argv argv) const;
  std::optional<Denial> check_channels(const CommandEntry& command, Argv argv) const;

  // The last rule that covers a command decides, and all_commands_ if none does. That holds for commands which are
  // registered later too; `allowed_`, by id, only saves the search.
  bool all_commands_ = false;
  std::vector<CommandRule> rules_;
  std::vector<bool> allowed_;

  bool all_keys_ = false;
  std::vector<KeyPattern> keys_;
  bool all_channels_;
  std::vector<std::string> channels_;
};

bool has_space_or_nul(std::string_view text);

}  // namespace perigee
