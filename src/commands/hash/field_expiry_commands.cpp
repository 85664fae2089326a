#include <algorithm>

#include "commands/hash/field_changes.h"
#include "commands/hash/field_options.h"
#include "commands/hash/hash_commands.h"
#include "commands/hash/live_hash.h"

namespace perigee {
namespace {

// What these commands reply for each field.
constexpr int64_t kFieldMissing = -2;
constexpr int64_t kFieldHasNoExpiry = -1;
constexpr int64_t kFieldConditionUnmet = 0;
constexpr int64_t kFieldChanged = 1;
constexpr int64_t kFieldErased = 2;

template <TimeUnit kUnit>
void hexpire(Context& ctx, Args args) {
  auto hash = ctx.db.write<Hash>(args.next());
  const FieldExpireOptions options(ctx, args, kUnit);
  auto change = FieldChange::expire(ctx, options.deadline);
  const auto expire_field = [&](const FieldPlace& place) {
    if (!place.found) return kFieldMissing;
    if (!options.allows(place.field.expiry)) return kFieldConditionUnmet;
    change.apply(ctx, hash, place);
    return change.erases() ? kFieldErased : kFieldChanged;
  };
  ctx.reply.array(options.names.size());
  for (const auto name : options.names) ctx.reply.integer(expire_field(hash.locate(name)));
  change.announce(ctx, hash);
}

template <TimeUnit kUnit>
void httl(Context& ctx, Args args) {
  const LiveHash hash(ctx.db, args.next());
  const Argv names = parse_field_list(args);
  const UnixMs origin = kUnit.is_absolute ? 0 : ctx.now_ms();
  const auto time_of = [&](const std::optional<HashField>& field) {
    if (!field) return kFieldMissing;
    if (!field->expiry) return kFieldHasNoExpiry;
    // Unlike TTL, these round up.
    const int64_t milliseconds = std::max(*field->expiry, origin) - origin;
    return milliseconds / kUnit.milliseconds + (milliseconds % kUnit.milliseconds != 0 ? 1 : 0);
  };
  ctx.reply.array(names.size());
  for (const auto name : names) ctx.reply.integer(time_of(hash.find(name)));
}

void hpersist(Context& ctx, Args args) {
  auto hash = ctx.db.write<Hash>(args.next());
  const Argv names = parse_field_list(args);
  auto change = FieldChange::persist();
  ctx.reply.array(names.size());
  for (const auto name : names) {
    const FieldPlace place = hash.locate(name);
    ctx.reply.integer(change.apply(ctx, hash, place) ? kFieldChanged : place.found ? kFieldHasNoExpiry : kFieldMissing);
  }
  change.announce(ctx, hash);
}

void hgetex(Context& ctx, Args args) {
  auto hash = ctx.db.write<Hash>(args.next());
  const FieldAccessOptions options(ctx, args, FieldAccessOptions::Dialect::kGet);
  if (options.deadline)
    return get_and_change_fields(ctx, hash, options.fields, FieldChange::expire(ctx, *options.deadline));
  if (options.persists) return get_and_change_fields(ctx, hash, options.fields, FieldChange::persist());
  const LiveHash live(ctx.store(), hash.get());
  ctx.reply.array(options.fields.size());
  for (const auto name : options.fields) ctx.reply.bulk_or_null(live.get(name));
}

bool may_set_fields(const Writer<Hash>& hash, const FieldAccessOptions& options) {
  if (!options.only_if_none_exist && !options.only_if_all_exist) return true;
  for (size_t i = 0; i < options.fields.size(); i += 2) {
    if (hash.locate(options.fields[i]).found != options.only_if_all_exist) return false;
  }
  return true;
}

void hsetex(Context& ctx, Args args) {
  const auto key = args.next();
  const FieldAccessOptions options(ctx, args, FieldAccessOptions::Dialect::kSet);
  auto hash = ctx.db.write<Hash>(key);
  if (!may_set_fields(hash, options)) return ctx.reply.integer(0);

  const Argv pairs = options.fields;
  for (size_t i = 0; i < pairs.size(); i += 2) {
    const FieldPlace place = hash.locate(pairs[i]);
    set_field_and_feed(ctx, hash, place, pairs[i + 1], options.keeps_expiry ? place.field.expiry : std::nullopt);
  }
  hash.notify(EventClass::kHash, "hset");
  if (options.deadline) {
    auto change = FieldChange::expire(ctx, *options.deadline);
    for (size_t i = 0; i < pairs.size(); i += 2) change.apply(ctx, hash, hash.locate(pairs[i]));
    change.announce(ctx, hash);
  }
  ctx.reply.integer(1);
}

constexpr Command kFieldExpiryCommands[] = {
    {.name = "hexpire",
     .arity = -6,
     .flags = kWrite | kFast,
     .keys = {key_at(1, kUpdates)},
     .members = members_from(5),
     .run = hexpire<kInSeconds>,
     .syntax = "key seconds [NX | XX | GT | LT] FIELDS numfields field [field ...]",
     .summary = "Set the time to live of fields, in seconds."},
    {.name = "hpexpire",
     .arity = -6,
     .flags = kWrite | kFast,
     .keys = {key_at(1, kUpdates)},
     .members = members_from(5),
     .run = hexpire<kInMilliseconds>,
     .syntax = "key milliseconds [NX | XX | GT | LT] FIELDS numfields field [field ...]",
     .summary = "Set the time to live of fields, in milliseconds."},
    {.name = "hexpireat",
     .arity = -6,
     .flags = kWrite | kFast,
     .keys = {key_at(1, kUpdates)},
     .members = members_from(5),
     .run = hexpire<kAtSeconds>,
     .syntax = "key unix-seconds [NX | XX | GT | LT] FIELDS numfields field [field ...]",
     .summary = "Set when fields expire, in seconds."},
    {.name = "hpexpireat",
     .arity = -6,
     .flags = kWrite | kFast,
     .keys = {key_at(1, kUpdates)},
     .members = members_from(5),
     .run = hexpire<kAtMilliseconds>,
     .syntax = "key unix-milliseconds [NX | XX | GT | LT] FIELDS numfields field [field ...]",
     .summary = "Set when fields expire, in milliseconds."},
    {.name = "httl",
     .arity = -5,
     .flags = kReadOnly | kFast,
     .keys = {key_at(1, kReads)},
     .members = members_from(4),
     .run = httl<kInSeconds>,
     .syntax = "key FIELDS numfields field [field ...]",
     .summary = "Get the time to live of fields, in seconds."},
    {.name = "hpttl",
     .arity = -5,
     .flags = kReadOnly | kFast,
     .keys = {key_at(1, kReads)},
     .members = members_from(4),
     .run = httl<kInMilliseconds>,
     .syntax = "key FIELDS numfields field [field ...]",
     .summary = "Get the time to live of fields, in milliseconds."},
    {.name = "hexpiretime",
     .arity = -5,
     .flags = kReadOnly | kFast,
     .keys = {key_at(1, kReads)},
     .members = members_from(4),
     .run = httl<kAtSeconds>,
     .syntax = "key FIELDS numfields field [field ...]",
     .summary = "Get when fields expire, in seconds."},
    {.name = "hpexpiretime",
     .arity = -5,
     .flags = kReadOnly | kFast,
     .keys = {key_at(1, kReads)},
     .members = members_from(4),
     .run = httl<kAtMilliseconds>,
     .syntax = "key FIELDS numfields field [field ...]",
     .summary = "Get when fields expire, in milliseconds."},
    {.name = "hpersist",
     .arity = -5,
     .flags = kWrite | kFast,
     .keys = {key_at(1, kUpdates)},
     .members = members_from(4),
     .run = hpersist,
     .syntax = "key FIELDS numfields field [field ...]",
     .summary = "Remove the expiry of fields."},
    {.name = "hgetex",
     .arity = -5,
     .flags = kWrite | kFast,
     .keys = {key_at(1, kReadsUpdates)},
     .members = members_from(4),
     .run = hgetex,
     .syntax = "key [EX seconds | PX milliseconds | EXAT unix-seconds | PXAT unix-milliseconds | PERSIST] FIELDS "
               "numfields field [field ...]",
     .summary = "Get fields and change their expiry."},
    {.name = "hsetex",
     .arity = -6,
     .flags = kWrite | kDenyOom | kFast,
     .keys = {key_at(1, kUpdates)},
     .members = members_from(4, -2, 2),
     .run = hsetex,
     .syntax = "key [FNX | FXX] [EX seconds | PX milliseconds | EXAT unix-seconds | PXAT unix-milliseconds | KEEPTTL] "
               "FIELDS numfields field value [field value ...]",
     .summary = "Set fields, with one expiry."},
};

}  // namespace

void add_field_expiry_commands(CommandTable& table) { table.add(Group::kHash, kFieldExpiryCommands); }

}  // namespace perigee
