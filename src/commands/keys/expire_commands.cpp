#include <algorithm>

#include "commands/families.h"
#include "commands/shared/arguments.h"
#include "commands/shared/expiry.h"

namespace perigee {
namespace {

struct KeyExpiryCondition {
  bool if_none = false;
  bool if_any = false;
  bool if_later = false;
  bool if_sooner = false;

  explicit KeyExpiryCondition(Args args) {
    while (!args.done()) {
      if (args.accept("NX")) {
        if_none = true;
      } else if (args.accept("XX")) {
        if_any = true;
      } else if (args.accept("GT")) {
        if_later = true;
      } else if (args.accept("LT")) {
        if_sooner = true;
      } else {
        fail("ERR Unsupported option ", args.next());
      }
    }
    if (if_none && (if_any || if_later || if_sooner))
      fail("ERR NX and XX, GT or LT options at the same time are not compatible");
    if (if_later && if_sooner) fail("ERR GT and LT options at the same time are not compatible");
  }

  // No expiry counts as the latest of all.
  bool allows(Expiry current, UnixMs wanted) const {
    if (!current) return !if_any && !if_later;
    return !if_none && (!if_later || wanted > *current) && (!if_sooner || wanted < *current);
  }
};

template <TimeUnit kUnit>
void expire(Context& ctx, Args args) {
  const auto key = args.next();
  const auto time = args.next();
  const KeyExpiryCondition condition(args);
  const UnixMs deadline = to_deadline(ctx, to_integer(time), kUnit);
  auto target = ctx.db.write_key(key);
  const bool applies = target.exists() && condition.allows(target.expiry(), deadline);
  if (applies) expire_key(ctx, target, deadline);
  ctx.reply.integer(applies ? 1 : 0);
}

template <TimeUnit kUnit>
void ttl(Context& ctx, Args args) {
  const Entry* const entry = ctx.db.inspect(args.next());
  if (entry == nullptr) return ctx.reply.integer(-2);
  if (!entry->has_expiry()) return ctx.reply.integer(-1);
  const UnixMs origin = kUnit.is_absolute ? 0 : ctx.now_ms();
  const auto milliseconds = static_cast<uint64_t>(std::max(*entry->expiry(), origin) - origin);
  ctx.reply.integer(static_cast<int64_t>((milliseconds + kUnit.milliseconds / 2) / kUnit.milliseconds));
}

void persist(Context& ctx, Args args) {
  auto target = ctx.db.write_key(args.next());
  ctx.reply.integer(persist_key(ctx, target) ? 1 : 0);
}

constexpr Command kExpireCommands[] = {
    {.name = "expire",
     .arity = -3,
     .flags = kWrite | kFast,
     .keys = {key_at(1, kUpdates)},
     .run = expire<kInSeconds>,
     .syntax = "key seconds [NX | XX | GT | LT]",
     .summary = "Set a key's time to live, in seconds."},
    {.name = "pexpire",
     .arity = -3,
     .flags = kWrite | kFast,
     .keys = {key_at(1, kUpdates)},
     .run = expire<kInMilliseconds>,
     .syntax = "key milliseconds [NX | XX | GT | LT]",
     .summary = "Set a key's time to live, in milliseconds."},
    {.name = "expireat",
     .arity = -3,
     .flags = kWrite | kFast,
     .keys = {key_at(1, kUpdates)},
     .run = expire<kAtSeconds>,
     .syntax = "key unix-seconds [NX | XX | GT | LT]",
     .summary = "Set when a key expires, in seconds."},
    {.name = "pexpireat",
     .arity = -3,
     .flags = kWrite | kFast,
     .keys = {key_at(1, kUpdates)},
     .run = expire<kAtMilliseconds>,
     .syntax = "key unix-milliseconds [NX | XX | GT | LT]",
     .summary = "Set when a key expires, in milliseconds."},
    {.name = "ttl",
     .arity = 2,
     .flags = kReadOnly | kFast,
     .keys = {key_at(1, kReads)},
     .run = ttl<kInSeconds>,
     .syntax = "key",
     .summary = "Get a key's time to live, in seconds."},
    {.name = "pttl",
     .arity = 2,
     .flags = kReadOnly | kFast,
     .keys = {key_at(1, kReads)},
     .run = ttl<kInMilliseconds>,
     .syntax = "key",
     .summary = "Get a key's time to live, in milliseconds."},
    {.name = "expiretime",
     .arity = 2,
     .flags = kReadOnly | kFast,
     .keys = {key_at(1, kReads)},
     .run = ttl<kAtSeconds>,
     .syntax = "key",
     .summary = "Get when a key expires, in seconds."},
    {.name = "pexpiretime",
     .arity = 2,
     .flags = kReadOnly | kFast,
     .keys = {key_at(1, kReads)},
     .run = ttl<kAtMilliseconds>,
     .syntax = "key",
     .summary = "Get when a key expires, in milliseconds."},
    {.name = "persist",
     .arity = 2,
     .flags = kWrite | kFast,
     .keys = {key_at(1, kUpdates)},
     .run = persist,
     .syntax = "key",
     .summary = "Remove a key's expiry."},
};

}  // namespace

void add_expire_commands(CommandTable& table) { table.add(Group::kGeneric, kExpireCommands); }

}  // namespace perigee
