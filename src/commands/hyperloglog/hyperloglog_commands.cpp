#include <string>

#include "commands/families.h"
#include "engine/context.h"
#include "store/string_writer.h"
#include "types/hyperloglog.h"

namespace perigee {
namespace {

std::optional<std::string_view> checked_hyperloglog(std::optional<std::string_view> value) {
  if (value && !hyperloglog::has_valid_header(*value)) fail("WRONGTYPE Key is not a valid HyperLogLog string value.");
  return value;
}

void write_patch(Writer<String>& string, const hyperloglog::Patch& patch) {
  string.write_at(patch.offset, patch.view());
}

// A dense value is changed in place, so that only the bytes that change are journalled.
bool add_to_dense(Writer<String>& string, Argv elements) {
  bool changed = false;
  for (const auto element : elements) {
    const auto patch = hyperloglog::raise_dense(string.entry()->string(), hyperloglog::observe(element));
    if (patch) write_patch(string, *patch);
    changed = changed || patch;
  }
  if (changed) write_patch(string, hyperloglog::forget_count(string.entry()->string()));
  return changed;
}

// A sparse one is changed in a copy, so that finding it corrupt half way leaves it alone.
bool add_to_sparse(Writer<String>& string, Argv elements) {
  hyperloglog::Draft draft(string.get());
  bool changed = !string.exists();
  for (const auto element : elements) changed = draft.add(element) || changed;
  if (changed) string.set(draft.finish());
  return changed;
}

void pfadd(Context& ctx, Args args) {
  auto string = ctx.db.write<String>(args.next());
  const auto value = checked_hyperloglog(string.get());
  const bool is_dense = value && hyperloglog::is_dense(*value);
  const bool changed = is_dense ? add_to_dense(string, args.rest()) : add_to_sparse(string, args.rest());
  if (changed) string.notify(EventClass::kString, "pfadd");
  ctx.reply.integer(changed ? 1 : 0);
}

hyperloglog::Union unite_hyperloglogs(Context& ctx, Argv keys) {
  hyperloglog::Union all;
  for (const auto key : keys) {
    if (const auto value = checked_hyperloglog(ctx.db.read_string(key))) all.add(*value);
  }
  return all;
}

void pfcount(Context& ctx, Args args) {
  if (args.remaining() > 1) return ctx.reply.integer(unite_hyperloglogs(ctx, args.rest()).count());
  const auto key = args.next();
  const auto value = checked_hyperloglog(ctx.db.read_string(key));
  if (!value) return ctx.reply.integer(0);
  if (const auto remembered = hyperloglog::remembered_count(*value)) return ctx.reply.integer(*remembered);

  const int64_t count = hyperloglog::count(*value);
  ctx.reply.integer(count);
  // The count is remembered inside the value, which a replica leaves to its primary.
  if (ctx.store().expiry_mode == ExpiryMode::kHide) return;
  auto string = ctx.db.write<String>(key);
  write_patch(string, hyperloglog::remember_count(count));
  ctx.propagate(ctx.argv);
}

void pfmerge(Context& ctx, Args args) {
  const hyperloglog::Union all = unite_hyperloglogs(ctx, args.rest());
  auto string = ctx.db.write<String>(args.next());
  string.set(all.encode(string.get()));
  string.notify(EventClass::kString, "pfadd");
  ctx.reply.ok();
}

constexpr Command kHyperLogLogCommands[] = {
    {.name = "pfadd",
     .arity = -2,
     .flags = kWrite | kDenyOom | kFast,
     .keys = {key_at(1, kInserts)},
     .run = pfadd,
     .syntax = "key [element ...]",
     .summary = "Add elements to a HyperLogLog."},
    {.name = "pfcount",
     .arity = -2,
     .flags = kReadOnly | kMayReplicate,
     .keys = {keys_from(1, kReadsCaches)},
     .run = pfcount,
     .syntax = "key [key ...]",
     .summary = "Estimate how many distinct elements have been added to any of the keys."},
    {.name = "pfmerge",
     .arity = -2,
     .flags = kWrite | kDenyOom,
     .keys = {key_at(1, kReadsInserts), keys_from(2, kReads)},
     .run = pfmerge,
     .syntax = "destination [source ...]",
     .summary = "Add the contents of other HyperLogLogs to one."},
};

}  // namespace

void add_hyperloglog_commands(CommandTable& table) { table.add(Group::kHyperLogLog, kHyperLogLogCommands); }

}  // namespace perigee
