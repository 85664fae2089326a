#include "commands/hash/field_options.h"

#include <algorithm>

namespace perigee {
namespace {

constexpr std::string_view kFieldsRepeated = "ERR FIELDS keyword specified multiple times";
constexpr std::string_view kFieldsMissing = "ERR missing FIELDS argument";

UnixMs parse_field_deadline(const Context& ctx, std::string_view text, TimeUnit unit) {
  constexpr UnixMs kLatest = (UnixMs{1} << 46) - 1;
  const int64_t amount = to_integer(text);
  if (amount < 0) fail("ERR invalid expire time, must be >= 0");
  const UnixMs deadline = to_deadline(ctx, amount, unit);
  // Valkey allows later times than Redis, and what a primary sends cannot be refused.
  if (deadline > kLatest && ctx.store().expiry_mode != ExpiryMode::kIgnore) fail_expire_time(ctx);
  return std::min(deadline, kLatest);
}

Argv take_counted_fields(Args& args, size_t words_each, std::string_view count_error) {
  const size_t words = static_cast<size_t>(args.next_integer_in(1, INT32_MAX, count_error)) * words_each;
  if (words > args.remaining()) fail("ERR wrong number of arguments");
  return args.take(words);
}

[[noreturn]] void fail_field_option(std::string_view word) { fail("ERR unknown argument: ", word); }

FieldExpireOptions::Condition next_field_condition(Args& args) {
  using enum FieldExpireOptions::Condition;
  if (args.accept("NX")) return kIfNone;
  if (args.accept("XX")) return kIfAny;
  if (args.accept("GT")) return kIfLater;
  if (args.accept("LT")) return kIfSooner;
  fail_field_option(args.next());
}

}  // namespace

Argv parse_field_list(Args args) {
  if (!args.accept("FIELDS")) fail("ERR Mandatory argument FIELDS is missing or not at the right position");
  const int64_t count = args.next_integer_in(1, INT64_MAX, "ERR Number of fields must be a positive integer");
  if (count != std::ssize(args.rest())) fail("ERR The `numfields` parameter must match the number of arguments");
  return args.rest();
}

FieldExpireOptions::FieldExpireOptions(const Context& ctx, Args args, TimeUnit unit)
    : deadline(parse_field_deadline(ctx, args.next(), unit)) {
  bool conflicting = false;
  while (!args.done()) {
    if (args.accept("FIELDS")) {
      if (!names.empty()) fail(kFieldsRepeated);
      if (args.remaining() < 2) fail("ERR FIELDS requires at least numfields and one field argument");
      names = take_counted_fields(args, 1, "ERR Parameter `numFields` should be greater than 0");
    } else {
      const Condition earlier = std::exchange(condition, next_field_condition(args));
      conflicting = conflicting || (earlier != Condition::kAlways && earlier != condition);
    }
  }
  if (names.empty()) fail(kFieldsMissing);
  if (conflicting) fail("ERR Multiple condition flags specified");
}

// No expiry counts as the latest of all.
bool FieldExpireOptions::allows(Expiry current) const {
  switch (condition) {
    case Condition::kIfNone: return !current;
    case Condition::kIfAny: return current.has_value();
    case Condition::kIfLater: return current && deadline > *current;
    case Condition::kIfSooner: return !current || deadline < *current;
    case Condition::kAlways: break;
  }
  return true;
}

FieldAccessOptions::FieldAccessOptions(const Context& ctx, Args args, Dialect dialect) {
  const bool sets = dialect == Dialect::kSet;
  const std::string_view timeless = sets ? "KEEPTTL" : "PERSIST";
  const auto expect_no_time_yet = [&] {
    if (deadline || persists || keeps_expiry)
      fail("ERR Only one of EX, PX, EXAT, PXAT or ", timeless, " arguments can be specified");
  };
  const auto expect_no_condition_yet = [&] {
    if (only_if_none_exist || only_if_all_exist) fail("ERR Only one of FXX or FNX arguments can be specified");
  };
  while (!args.done()) {
    if (args.accept("FIELDS")) {
      if (!fields.empty()) fail(kFieldsRepeated);
      if (args.done()) ctx.fail_arity();
      fields = take_counted_fields(args, sets ? 2 : 1, "ERR invalid number of fields");
    } else if (const auto unit = accept_time_unit(args)) {
      expect_no_time_yet();
      if (args.done()) fail("ERR missing expire time");
      deadline = parse_field_deadline(ctx, args.next(), *unit);
    } else if (args.accept(timeless)) {
      expect_no_time_yet();
      (sets ? keeps_expiry : persists) = true;
    } else if (sets && args.accept("FNX")) {
      expect_no_condition_yet();
      only_if_none_exist = true;
    } else if (sets && args.accept("FXX")) {
      expect_no_condition_yet();
      only_if_all_exist = true;
    } else {
      fail_field_option(args.next());
    }
  }
  if (fields.empty()) fail(kFieldsMissing);
}

}  // namespace perigee
