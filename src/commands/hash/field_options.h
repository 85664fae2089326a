#pragma once

#include "commands/shared/arguments.h"

// The arguments of the commands that take "FIELDS numfields ...". Redis has three grammars for them, each with its own
// errors.
namespace perigee {

// Of HTTL, HPERSIST and HGETDEL: the clause and nothing else.
Argv parse_field_list(Args args);

// Of the HEXPIRE family: all that follows the key.
struct FieldExpireOptions {
  enum class Condition : uint8_t { kAlways, kIfNone, kIfAny, kIfLater, kIfSooner };

  FieldExpireOptions(const Context& ctx, Args args, TimeUnit unit);

  bool allows(Expiry current) const;

  UnixMs deadline;
  Condition condition = Condition::kAlways;
  Argv names;
};

// Of HGETEX and HSETEX.
struct FieldAccessOptions {
  enum class Dialect : uint8_t { kGet, kSet };

  FieldAccessOptions(const Context& ctx, Args args, Dialect dialect);

  Expiry deadline;
  bool persists = false;
  bool keeps_expiry = false;
  bool only_if_none_exist = false;
  bool only_if_all_exist = false;
  // Names, or for HSETEX names and values in turn.
  Argv fields;
};

}  // namespace perigee
