// The commands for keys of any type.

#include "base/scoped.h"
#include "commands/families.h"
#include "commands/shared/arguments.h"
#include "store/key_writer.h"

namespace perigee {
namespace {

constexpr std::string_view kSameObject = "ERR source and destination objects are the same";

void del(Context& ctx, Args args) {
  int64_t deleted = 0;
  for (const auto key : args.rest()) {
    auto target = ctx.db.write_key(key);
    if (!target.erase()) continue;
    target.notify(EventClass::kGeneric, "del");
    ++deleted;
  }
  ctx.reply.integer(deleted);
}

template <const Entry* (Database::*kLookup)(std::string_view)>
void count_existing(Context& ctx, Args args) {
  int64_t found = 0;
  for (const auto key : args.rest()) found += (ctx.db.*kLookup)(key) != nullptr ? 1 : 0;
  ctx.reply.integer(found);
}

// Even for a client that has asked not to touch keys.
void touch(Context& ctx, Args args) {
  const ScopedValue touches(ctx.store().touches_keys, true);
  count_existing<&Database::find>(ctx, args);
}

void key_type(Context& ctx, Args args) {
  const Entry* const entry = ctx.db.inspect(args.next());
  ctx.reply.status(entry != nullptr ? type_name(entry->type()) : "none");
}

bool rename_unless(Context& ctx, Args args, bool keeps_existing) {
  auto source = ctx.db.write_key(args.next());
  if (!source.exists()) fail(errors::kNoSuchKey);
  if (source.key() == args.peek()) return false;
  auto destination = ctx.db.write_key(args.next());
  if (keeps_existing && destination.exists()) return false;
  source.move_to(destination);
  source.notify(EventClass::kGeneric, "rename_from");
  destination.notify(EventClass::kGeneric, "rename_to");
  return true;
}

void rename_key(Context& ctx, Args args) {
  rename_unless(ctx, args, false);
  ctx.reply.ok();
}

void renamenx(Context& ctx, Args args) { ctx.reply.integer(rename_unless(ctx, args, true) ? 1 : 0); }

void move_key(Context& ctx, Args args) {
  const auto key = args.next();
  Database& other = parse_database(ctx, args.next());
  if (&other == &ctx.db) fail(kSameObject);
  auto source = ctx.db.write_key(key);
  if (!source.exists()) return ctx.reply.integer(0);
  auto destination = other.write_key(key);
  if (destination.exists()) return ctx.reply.integer(0);
  source.move_to(destination);
  source.notify(EventClass::kGeneric, "move_from");
  destination.notify(EventClass::kGeneric, "move_to");
  ctx.reply.integer(1);
}

void copy_key(Context& ctx, Args args) {
  const auto from = args.next();
  const auto to = args.next();
  Database* other = &ctx.db;
  bool replaces = false;
  while (!args.done()) {
    if (args.accept("REPLACE")) {
      replaces = true;
    } else if (args.accept("DB")) {
      other = &parse_database(ctx, args.next());
    } else {
      fail(errors::kSyntax);
    }
  }
  if (other == &ctx.db && from == to) fail(kSameObject);
  const Entry* const source = ctx.db.find(from);
  if (source == nullptr) return ctx.reply.integer(0);
  auto destination = other->write_key(to);
  if (destination.exists() && !replaces) return ctx.reply.integer(0);
  destination.erase();
  destination.assign(source->clone(to, source->expiry(), ctx.random()));
  destination.notify(EventClass::kGeneric, "copy_to");
  ctx.reply.integer(1);
}

constexpr Command kKeyCommands[] = {
    {.name = "del",
     .arity = -2,
     .flags = kWrite,
     .keys = {keys_from(1, kRemoves)},
     .run = del,
     .syntax = "key [key ...]",
     .summary = "Delete keys. Large values are freed in the background."},
    {.name = "unlink",
     .arity = -2,
     .flags = kWrite | kFast,
     .keys = {keys_from(1, kRemoves)},
     .run = del,
     .syntax = "key [key ...]",
     .summary = "The same as DEL."},
    {.name = "exists",
     .arity = -2,
     .flags = kReadOnly | kFast,
     .keys = {keys_from(1, kInspects)},
     .run = count_existing<&Database::inspect>,
     .syntax = "key [key ...]",
     .summary = "Count the keys that exist."},
    {.name = "touch",
     .arity = -2,
     .flags = kReadOnly | kFast,
     .keys = {keys_from(1, kInspects)},
     .run = touch,
     .syntax = "key [key ...]",
     .summary = "Mark keys as used, and count those that exist."},
    {.name = "type",
     .arity = 2,
     .flags = kReadOnly | kFast,
     .keys = {key_at(1, kInspects)},
     .run = key_type,
     .syntax = "key",
     .summary = "Get the type of a key's value."},
    {.name = "rename",
     .arity = 3,
     .flags = kWrite,
     .keys = {key_at(1, kTakes), key_at(2, kOverwrites)},
     .run = rename_key,
     .syntax = "key newkey",
     .summary = "Rename a key, replacing any other of that name."},
    {.name = "renamenx",
     .arity = 3,
     .flags = kWrite | kFast,
     .keys = {key_at(1, kTakes), key_at(2, kCreates)},
     .run = renamenx,
     .syntax = "key newkey",
     .summary = "Rename a key, if the name is free."},
    {.name = "move",
     .arity = 3,
     .flags = kWrite | kFast,
     .keys = {key_at(1, kReadsUpdates)},
     .run = move_key,
     .syntax = "key db",
     .summary = "Move a key to another database."},
    {.name = "copy",
     .arity = -3,
     .flags = kWrite | kDenyOom,
     .keys = {key_at(1, kReads), key_at(2, kOverwrites)},
     .run = copy_key,
     .syntax = "source destination [DB db] [REPLACE]",
     .summary = "Copy a key's value and expiry."},
};

}  // namespace

void add_key_commands(CommandTable& table) { table.add(Group::kGeneric, kKeyCommands); }

}  // namespace perigee
