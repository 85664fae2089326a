#include <vector>

#include "commands/hash/hash_commands.h"
#include "commands/hash/live_hash.h"
#include "commands/shared/random_elements.h"
#include "commands/shared/scan.h"

namespace perigee {
namespace {

void hget(Context& ctx, Args args) {
  const LiveHash hash(ctx.db, args.next());
  ctx.reply_with_string(hash.get(args.next()));
}

void hmget(Context& ctx, Args args) {
  const LiveHash hash(ctx.db, args.next());
  ctx.reply.array(args.remaining());
  for (const auto name : args.rest()) ctx.reply.bulk_or_null(hash.get(name));
}

void hexists(Context& ctx, Args args) {
  const LiveHash hash(ctx.db, args.next());
  ctx.reply.integer(hash.get(args.next()) ? 1 : 0);
}

void hstrlen(Context& ctx, Args args) {
  const LiveHash hash(ctx.db, args.next());
  ctx.reply.integer(std::ssize(hash.get(args.next()).value_or("")));
}

void hlen(Context& ctx, Args args) { ctx.reply.integer(std::ssize(LiveHash(ctx.db, args.next()))); }

void hgetall(Context& ctx, Args args) {
  const LiveHash hash(ctx.db, args.next());
  ctx.reply.map(hash.size());
  hash.for_each([&](const HashField& field) { ctx.reply.field(field.name, field.value); });
}

template <std::string_view HashField::*kPart>
void list_hash_part(Context& ctx, Args args) {
  const LiveHash hash(ctx.db, args.next());
  ctx.reply.array(hash.size());
  hash.for_each([&](const HashField& field) { ctx.reply.bulk(field.*kPart); });
}

// Draws from the fields of a hash. If some are hidden it lists the others first, as they may be very few.
class FieldDrawer {
 public:
  FieldDrawer(const LiveHash& hash, Random& random) : whole_(hash.whole()), random_(random) {
    if (whole_ == nullptr) hash.for_each([&](const HashField& field) { listed_.push_back(field); });
  }

  size_t size() const { return whole_ != nullptr ? whole_->size() : listed_.size(); }
  HashField draw() const { return whole_ != nullptr ? whole_->random_field(random_) : listed_[random_.below(size())]; }

 private:
  const Hash* whole_;
  Random& random_;
  std::vector<HashField> listed_;
};

void hrandfield(Context& ctx, Args args) {
  const auto key = args.next();
  if (args.done()) {
    const FieldDrawer drawer(LiveHash(ctx.db, key), ctx.random());
    return drawer.size() != 0 ? ctx.reply.bulk(drawer.draw().name) : ctx.reply.null();
  }
  const RandomElements wanted(args, "WITHVALUES");
  const LiveHash hash(ctx.db, key);
  const FieldDrawer drawer(hash, ctx.random());
  if (drawer.size() == 0) return ctx.reply.array(0);
  const auto visit_all = [&](Population::Visitor visit) {
    hash.for_each([&](const HashField& field) { visit(field.name, field.value); });
  };
  const auto visit_one = [&](Population::Visitor visit) {
    const HashField field = drawer.draw();
    visit(field.name, field.value);
  };
  wanted.reply(ctx, {drawer.size(), visit_all, visit_one});
}

void hscan(Context& ctx, Args args) {
  const auto key = args.next();
  Scan scan(args.next());
  const Hash* const hash = ctx.db.read<Hash>(key);
  if (hash == nullptr) return scan.reply(ctx.reply, 0);
  scan.parse_options(args, Scan::kFields);
  const uint64_t cursor = LiveHash(ctx.store(), hash).scan(scan.cursor, scan.count, [&](const HashField& field) {
    if (!scan.matches(field.name)) return;
    scan.add(field.name);
    if (!scan.without_values) scan.add(field.value);
  });
  scan.reply(ctx.reply, cursor);
}

constexpr Command kHashReadCommands[] = {
    {.name = "hget",
     .arity = 3,
     .flags = kReadOnly | kFast,
     .keys = {key_at(1, kReads)},
     .members = member_at(2),
     .run = hget,
     .syntax = "key field",
     .summary = "Get a field's value."},
    {.name = "hmget",
     .arity = -3,
     .flags = kReadOnly | kFast,
     .keys = {key_at(1, kReads)},
     .members = members_from(2),
     .run = hmget,
     .syntax = "key field [field ...]",
     .summary = "Get the values of several fields."},
    {.name = "hexists",
     .arity = 3,
     .flags = kReadOnly | kFast,
     .keys = {key_at(1, kInspects)},
     .members = member_at(2),
     .run = hexists,
     .syntax = "key field",
     .summary = "Say whether a field exists."},
    {.name = "hstrlen",
     .arity = 3,
     .flags = kReadOnly | kFast,
     .keys = {key_at(1, kInspects)},
     .members = member_at(2),
     .run = hstrlen,
     .syntax = "key field",
     .summary = "Get the length of a field's value."},
    {.name = "hlen",
     .arity = 2,
     .flags = kReadOnly | kFast,
     .keys = {key_at(1, kInspects)},
     .run = hlen,
     .syntax = "key",
     .summary = "Count the fields of a hash."},
    {.name = "hgetall",
     .arity = 2,
     .flags = kReadOnly,
     .keys = {key_at(1, kReads)},
     .run = hgetall,
     .syntax = "key",
     .summary = "Get all the fields of a hash, with their values."},
    {.name = "hkeys",
     .arity = 2,
     .flags = kReadOnly,
     .keys = {key_at(1, kReads)},
     .run = list_hash_part<&HashField::name>,
     .syntax = "key",
     .summary = "Get the names of all the fields."},
    {.name = "hvals",
     .arity = 2,
     .flags = kReadOnly,
     .keys = {key_at(1, kReads)},
     .run = list_hash_part<&HashField::value>,
     .syntax = "key",
     .summary = "Get the values of all the fields."},
    {.name = "hrandfield",
     .arity = -2,
     .flags = kReadOnly,
     .keys = {key_at(1, kReads)},
     .run = hrandfield,
     .syntax = "key [count [WITHVALUES]]",
     .summary = "Pick fields at random. A negative count allows repeats."},
    {.name = "hscan",
     .arity = -3,
     .flags = kReadOnly,
     .keys = {key_at(1, kReads)},
     .run = hscan,
     .syntax = "key cursor [MATCH pattern] [COUNT count] [NOVALUES]",
     .summary = "Walk through a hash a few fields at a time."},
};

}  // namespace

void add_hash_read_commands(CommandTable& table) { table.add(Group::kHash, kHashReadCommands); }

}  // namespace perigee
