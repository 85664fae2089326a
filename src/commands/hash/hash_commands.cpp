// The commands that change the values of a hash.

#include "commands/hash/hash_commands.h"

#include <cmath>

#include "commands/families.h"
#include "commands/hash/field_changes.h"
#include "commands/hash/field_options.h"

namespace perigee {
namespace {

// Returns how many fields are new.
int64_t set_hash_fields(Context& ctx, Args args) {
  const auto key = args.next();
  const Argv pairs = args.rest();
  if (pairs.size() % 2 != 0) ctx.fail_arity();
  auto hash = ctx.db.write<Hash>(key);
  int64_t added = 0;
  for (size_t i = 0; i < pairs.size(); i += 2) {
    const FieldPlace place = hash.locate(pairs[i]);
    added += place.found ? 0 : 1;
    hash.set(place, pairs[i + 1]);
  }
  hash.notify(EventClass::kHash, "hset");
  return added;
}

void hset(Context& ctx, Args args) { ctx.reply.integer(set_hash_fields(ctx, args)); }

void hmset(Context& ctx, Args args) {
  set_hash_fields(ctx, args);
  ctx.reply.ok();
}

void hsetnx(Context& ctx, Args args) {
  auto hash = ctx.db.write<Hash>(args.next());
  const FieldPlace place = hash.locate(args.next());
  if (place.found) return ctx.reply.integer(0);
  hash.set(place, args.next());
  hash.notify(EventClass::kHash, "hset");
  ctx.reply.integer(1);
}

void hdel(Context& ctx, Args args) {
  auto hash = ctx.db.write<Hash>(args.next());
  int64_t erased = 0;
  for (const auto name : args.rest()) {
    const FieldPlace place = hash.locate(name);
    if (!place.found) continue;
    hash.erase_field(place);
    ++erased;
  }
  if (erased != 0) hash.notify(EventClass::kHash, "hdel");
  ctx.reply.integer(erased);
}

void hgetdel(Context& ctx, Args args) {
  auto hash = ctx.db.write<Hash>(args.next());
  get_and_change_fields(ctx, hash, parse_field_list(args), FieldChange::erase());
}

void hincrby(Context& ctx, Args args) {
  const auto key = args.next();
  const auto name = args.next();
  const int64_t delta = args.next_integer();
  auto hash = ctx.db.write<Hash>(key);
  const FieldPlace place = hash.locate(name);
  const int64_t value = place.found ? to_integer(place.field.value, "ERR hash value is not an integer") : 0;
  const auto sum = checked_add(value, delta);
  if (!sum) fail(errors::kOverflow);
  hash.set(place, integer_text(*sum), place.field.expiry);
  hash.notify(EventClass::kHash, "hincrby");
  ctx.reply.integer(*sum);
}

void hincrbyfloat(Context& ctx, Args args) {
  const auto key = args.next();
  const auto name = args.next();
  const auto increment = parse_long_double(args.next());
  if (!increment) fail(errors::kNotFloat);
  if (!std::isfinite(*increment)) fail("ERR value is NaN or Infinity");
  auto hash = ctx.db.write<Hash>(key);
  const FieldPlace place = hash.locate(name);
  const auto value = parse_long_double(place.found ? place.field.value : "0");
  if (!value) fail("ERR hash value is not a float");
  const std::string sum = add_floats(*value, *increment);
  // Another machine might round differently, so the feed gets the result.
  set_field_and_feed(ctx, hash, place, sum, place.field.expiry);
  hash.notify(EventClass::kHash, "hincrbyfloat");
  ctx.reply.bulk(sum);
}

constexpr Command kHashWriteCommands[] = {
    {.name = "hset",
     .arity = -4,
     .flags = kWrite | kDenyOom | kFast,
     .keys = {key_at(1, kUpdates)},
     .members = members_from(2, -2, 2),
     .run = hset,
     .syntax = "key field value [field value ...]",
     .summary = "Set fields of a hash, and count the new ones."},
    {.name = "hmset",
     .arity = -4,
     .flags = kWrite | kDenyOom | kFast,
     .keys = {key_at(1, kUpdates)},
     .members = members_from(2, -2, 2),
     .run = hmset,
     .syntax = "key field value [field value ...]",
     .summary = "The old form of HSET, which replies OK."},
    {.name = "hsetnx",
     .arity = 4,
     .flags = kWrite | kDenyOom | kFast,
     .keys = {key_at(1, kInserts)},
     .members = member_at(2),
     .run = hsetnx,
     .syntax = "key field value",
     .summary = "Set a field that does not exist."},
    {.name = "hdel",
     .arity = -3,
     .flags = kWrite | kFast,
     .keys = {key_at(1, kDeletes)},
     .members = members_from(2),
     .run = hdel,
     .syntax = "key field [field ...]",
     .summary = "Delete fields of a hash."},
    {.name = "hgetdel",
     .arity = -5,
     .flags = kWrite | kFast,
     .keys = {key_at(1, kTakes)},
     .members = members_from(4),
     .run = hgetdel,
     .syntax = "key FIELDS numfields field [field ...]",
     .summary = "Get fields and delete them."},
    {.name = "hincrby",
     .arity = 4,
     .flags = kWrite | kDenyOom | kFast,
     .keys = {key_at(1, kReadsUpdates)},
     .members = member_at(2),
     .run = hincrby,
     .syntax = "key field increment",
     .summary = "Add to an integer in a field."},
    {.name = "hincrbyfloat",
     .arity = 4,
     .flags = kWrite | kDenyOom | kFast,
     .keys = {key_at(1, kReadsUpdates)},
     .members = member_at(2),
     .run = hincrbyfloat,
     .syntax = "key field increment",
     .summary = "Add to a decimal number in a field."},
};

}  // namespace

void add_hash_commands(CommandTable& table) {
  table.add(Group::kHash, kHashWriteCommands);
  add_hash_read_commands(table);
  add_field_expiry_commands(table);
}

}  // namespace perigee
