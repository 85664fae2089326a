// The commands that read a string, or change it in place.

#include "commands/string/string_commands.h"

#include <algorithm>

#include "commands/families.h"
#include "commands/string/set_options.h"
#include "store/string_writer.h"

namespace perigee {
namespace {

void get(Context& ctx, Args args) { ctx.reply_with_string(ctx.db.read_string(args.next())); }

void mget(Context& ctx, Args args) {
  ctx.reply.array(args.remaining());
  for (const auto key : args.rest()) {
    const Entry* const entry = ctx.db.find(key);
    entry != nullptr && entry->type() == ValueType::kString ? ctx.reply.bulk(entry->string()) : ctx.reply.null();
  }
}

void string_length(Context& ctx, Args args) {
  ctx.reply.integer(std::ssize(ctx.db.read_string(args.next()).value_or("")));
}

void digest(Context& ctx, Args args) {
  const auto value = ctx.db.read_string(args.next());
  value ? ctx.reply.bulk(value_digest(*value)) : ctx.reply.null();
}

void getrange(Context& ctx, Args args) {
  const auto key = args.next();
  const int64_t start = args.next_integer();
  const int64_t stop = args.next_integer();
  const std::string_view value = ctx.db.read_string(key).value_or("");
  if (stop < start && start < 0) return ctx.reply.bulk("");
  // Unlike in a list, an end before the beginning still selects the first byte.
  const auto range = clip_range(start, std::max(stop, -std::ssize(value)), value.size());
  ctx.reply.bulk(value.substr(range.first, range.count));
}

void write_range(Context& ctx, Writer<String>& string, size_t offset, std::string_view bytes, std::string_view event) {
  if (offset + bytes.size() > static_cast<size_t>(ctx.longest_string())) fail(errors::kStringTooLong);
  string.write_at(offset, bytes);
  string.notify(EventClass::kString, event);
}

void setrange(Context& ctx, Args args) {
  const auto key = args.next();
  const int64_t offset = args.next_integer();
  const auto bytes = args.next();
  if (offset < 0) fail("ERR offset is out of range");
  auto string = ctx.db.write<String>(key);
  if (!bytes.empty()) write_range(ctx, string, static_cast<size_t>(offset), bytes, "setrange");
  ctx.reply.integer(static_cast<int64_t>(string.size()));
}

void append(Context& ctx, Args args) {
  auto string = ctx.db.write<String>(args.next());
  write_range(ctx, string, string.size(), args.next(), "append");
  ctx.reply.integer(static_cast<int64_t>(string.size()));
}

void add_to_counter(Context& ctx, std::string_view key, int64_t delta) {
  auto string = ctx.db.write<String>(key);
  const auto sum = checked_add(string.exists() ? to_integer(*string.get()) : 0, delta);
  if (!sum) fail(errors::kOverflow);
  string.set(integer_text(*sum));
  string.notify(EventClass::kString, "incrby");
  ctx.reply.integer(*sum);
}

void incr(Context& ctx, Args args) { add_to_counter(ctx, args.next(), 1); }

void decr(Context& ctx, Args args) { add_to_counter(ctx, args.next(), -1); }

void incrby(Context& ctx, Args args) {
  const auto key = args.next();
  add_to_counter(ctx, key, args.next_integer());
}

void decrby(Context& ctx, Args args) {
  const auto key = args.next();
  const int64_t delta = args.next_integer();
  if (delta == INT64_MIN) fail("ERR decrement would overflow");
  add_to_counter(ctx, key, -delta);
}

void incrbyfloat(Context& ctx, Args args) {
  auto string = ctx.db.write<String>(args.next());
  const auto value = parse_long_double(string.get().value_or("0"));
  const auto increment = parse_long_double(args.next());
  if (!value || !increment) fail(errors::kNotFloat);
  const std::string sum = add_floats(*value, *increment);
  string.set(sum);
  string.notify(EventClass::kString, "incrbyfloat");
  // Another machine might round differently.
  ctx.propagate({"SET", string.key(), sum, "KEEPTTL"});
  ctx.reply.bulk(sum);
}

constexpr CommandFlags kCounterFlags = kWrite | kDenyOom | kFast;

constexpr Command kStringCommands[] = {
    {.name = "get",
     .arity = 2,
     .flags = kReadOnly | kFast,
     .keys = {key_at(1, kReads)},
     .run = get,
     .syntax = "key",
     .summary = "Get a string."},
    {.name = "mget",
     .arity = -2,
     .flags = kReadOnly | kFast,
     .keys = {keys_from(1, kReads)},
     .run = mget,
     .syntax = "key [key ...]",
     .summary = "Get several strings."},
    {.name = "strlen",
     .arity = 2,
     .flags = kReadOnly | kFast,
     .keys = {key_at(1, kInspects)},
     .run = string_length,
     .syntax = "key",
     .summary = "Get the length of a string."},
    {.name = "digest",
     .arity = 2,
     .flags = kReadOnly | kFast,
     .keys = {key_at(1, kReads)},
     .run = digest,
     .syntax = "key",
     .summary = "Get the XXH3 hash of a string, for IFDEQ and IFDNE."},
    {.name = "getrange",
     .arity = 4,
     .flags = kReadOnly,
     .keys = {key_at(1, kReads)},
     .run = getrange,
     .syntax = "key start end",
     .summary = "Get part of a string."},
    {.name = "substr",
     .arity = 4,
     .flags = kReadOnly,
     .keys = {key_at(1, kReads)},
     .run = getrange,
     .syntax = "key start end",
     .summary = "The old name of GETRANGE."},
    {.name = "setrange",
     .arity = 4,
     .flags = kWrite | kDenyOom,
     .keys = {key_at(1, kUpdates)},
     .run = setrange,
     .syntax = "key offset value",
     .summary = "Overwrite part of a string, padding it with zero bytes."},
    {.name = "append",
     .arity = 3,
     .flags = kWrite | kDenyOom | kFast,
     .keys = {key_at(1, kInserts)},
     .run = append,
     .syntax = "key value",
     .summary = "Add to the end of a string."},
    {.name = "incr",
     .arity = 2,
     .flags = kCounterFlags,
     .keys = {key_at(1, kReadsUpdates)},
     .run = incr,
     .syntax = "key",
     .summary = "Add one to an integer."},
    {.name = "decr",
     .arity = 2,
     .flags = kCounterFlags,
     .keys = {key_at(1, kReadsUpdates)},
     .run = decr,
     .syntax = "key",
     .summary = "Take one from an integer."},
    {.name = "incrby",
     .arity = 3,
     .flags = kCounterFlags,
     .keys = {key_at(1, kReadsUpdates)},
     .run = incrby,
     .syntax = "key increment",
     .summary = "Add to an integer."},
    {.name = "decrby",
     .arity = 3,
     .flags = kCounterFlags,
     .keys = {key_at(1, kReadsUpdates)},
     .run = decrby,
     .syntax = "key decrement",
     .summary = "Take from an integer."},
    {.name = "incrbyfloat",
     .arity = 3,
     .flags = kCounterFlags,
     .keys = {key_at(1, kReadsUpdates)},
     .run = incrbyfloat,
     .syntax = "key increment",
     .summary = "Add to a decimal number."},
};

}  // namespace

void add_string_commands(CommandTable& table) {
  table.add(Group::kString, kStringCommands);
  add_string_assignment_commands(table);
  add_lcs_command(table);
}

}  // namespace perigee
