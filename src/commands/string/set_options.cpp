#include "commands/string/set_options.h"

#include <fmt/core.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace perigee {

std::optional<ValueCondition> ValueCondition::accept(Args& args) {
  if (args.accept("IFEQ")) return ValueCondition{true, false, args.next()};
  if (args.accept("IFNE")) return ValueCondition{false, false, args.next()};
  if (args.accept("IFDEQ")) return ValueCondition{true, true, args.next()};
  if (args.accept("IFDNE")) return ValueCondition{false, true, args.next()};
  return std::nullopt;
}

bool ValueCondition::holds_for(std::string_view value) const {
  if (!by_digest) return (value == operand) == wants_equal;
  if (operand.size() != 16) fail("ERR must be exactly 16 hexadecimal characters");
  return equals_ignoring_case(value_digest(value), operand) == wants_equal;
}

std::string value_digest(std::string_view value) {
  return fmt::format("{:016x}", XXH3_64bits(value.data(), value.size()));
}

SetOptions::SetOptions(Args args, Dialect dialect) {
  const bool is_set = dialect == Dialect::kSet;
  const bool stores = dialect != Dialect::kGetEx;
  const auto require = [](bool allowed) {
    if (!allowed) fail(errors::kSyntax);
  };
  while (!args.done()) {
    if (const auto given = accept_time_unit(args)) {
      require(!keeps_expiry && !persists && unit.value_or(*given) == *given);
      unit = given;
      time = args.next();
    } else if (stores && args.accept("NX")) {
      require(!only_if_present);
      only_if_absent = true;
    } else if (stores && args.accept("XX")) {
      require(!only_if_absent);
      only_if_present = true;
    } else if (is_set && args.accept("GET")) {
      returns_old = true;
    } else if (args.accept(stores ? "KEEPTTL" : "PERSIST")) {
      require(!unit);
      (stores ? keeps_expiry : persists) = true;
    } else {
      const auto test = ValueCondition::accept(args);
      require(is_set && test && !only_if_absent && !only_if_present);
      require(!condition || (condition->wants_equal == test->wants_equal && condition->by_digest == test->by_digest));
      condition = test;
    }
  }
}

Expiry SetOptions::deadline(const Context& ctx) const {
  if (!unit) return std::nullopt;
  const int64_t amount = to_integer(time);
  if (amount <= 0) fail_expire_time(ctx);
  return to_deadline(ctx, amount, *unit);
}

}  // namespace perigee
