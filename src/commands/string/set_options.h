#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "commands/shared/arguments.h"

// The options that SET, GETEX, MSETEX and DELEX share.
namespace perigee {

// IFEQ, IFNE, IFDEQ or IFDNE, with its operand.
struct ValueCondition {
  bool wants_equal;
  bool by_digest;
  std::string_view operand;

  static std::optional<ValueCondition> accept(Args& args);
  bool holds_for(std::string_view value) const;
};

// What DIGEST returns: XXH3 in hexadecimal.
std::string value_digest(std::string_view value);

struct SetOptions {
  enum class Dialect : uint8_t { kSet, kGetEx, kMSetEx };

  SetOptions() = default;
  SetOptions(Args args, Dialect dialect);

  // Fails unless the time that was given is positive.
  Expiry deadline(const Context& ctx) const;

  bool only_if_absent = false;
  bool only_if_present = false;
  bool returns_old = false;
  bool keeps_expiry = false;
  bool persists = false;
  std::optional<ValueCondition> condition;
  std::optional<TimeUnit> unit;
  std::string_view time;
};

}  // namespace perigee
