// The commands on the members of one set.

#include "commands/set/set_commands.h"

#include <string>
#include <vector>

#include "commands/families.h"
#include "commands/shared/random_elements.h"
#include "commands/shared/scan.h"
#include "store/set_writer.h"

namespace perigee {

void reply_members(Reply& reply, const Set* set) {
  reply.set(set != nullptr ? set->size() : 0);
  if (set != nullptr) set->for_each([&](std::string_view member) { reply.bulk(member); });
}

namespace {

int64_t add_members(Context& ctx, std::string_view key, Argv members) {
  auto set = ctx.db.write<Set>(key);
  int64_t added = 0;
  for (const auto member : members) added += set.add(member) ? 1 : 0;
  if (added != 0) set.notify(EventClass::kSet, "sadd");
  return added;
}

int64_t remove_members(Context& ctx, std::string_view key, Argv members) {
  auto set = ctx.db.write<Set>(key);
  int64_t removed = 0;
  for (const auto member : members) removed += set.remove(member) ? 1 : 0;
  if (removed != 0) set.notify(EventClass::kSet, "srem");
  return removed;
}

void sadd(Context& ctx, Args args) {
  const auto key = args.next();
  ctx.reply.integer(add_members(ctx, key, args.rest()));
}

void srem(Context& ctx, Args args) {
  const auto key = args.next();
  ctx.reply.integer(remove_members(ctx, key, args.rest()));
}

void smove(Context& ctx, Args args) {
  const auto from = args.next();
  const auto to = args.next();
  const Entry* const source = Database::expect_type(ctx.db.peek(from), ValueType::kSet);
  if (source == nullptr) return ctx.reply.integer(0);
  if (from == to) return ctx.reply.integer(source->as<Set>().contains(args.next()) ? 1 : 0);
  Database::expect_type(ctx.db.peek(to), ValueType::kSet);
  const int64_t moved = remove_members(ctx, from, args.rest());
  if (moved != 0) add_members(ctx, to, args.rest());
  ctx.reply.integer(moved);
}

void scard(Context& ctx, Args args) {
  const Set* const set = ctx.db.read<Set>(args.next());
  ctx.reply.integer(set != nullptr ? static_cast<int64_t>(set->size()) : 0);
}

void sismember(Context& ctx, Args args) {
  const Set* const set = ctx.db.read<Set>(args.next());
  ctx.reply.integer(set != nullptr && set->contains(args.next()) ? 1 : 0);
}

void smismember(Context& ctx, Args args) {
  const Set* const set = ctx.db.read<Set>(args.next());
  ctx.reply.array(args.remaining());
  for (const auto member : args.rest()) ctx.reply.integer(set != nullptr && set->contains(member) ? 1 : 0);
}

void smembers(Context& ctx, Args args) { reply_members(ctx.reply, ctx.db.read<Set>(args.next())); }

void sscan(Context& ctx, Args args) {
  const auto key = args.next();
  Scan scan(args.next());
  const Set* const set = ctx.db.read<Set>(key);
  if (set == nullptr) return scan.reply(ctx.reply, 0);
  scan.parse_options(args, Scan::kMembers);
  scan.reply(ctx.reply, set->scan(scan.cursor, scan.count, [&](std::string_view member) {
    if (scan.matches(member)) scan.add(member);
  }));
}

void srandmember(Context& ctx, Args args) {
  const auto key = args.next();
  if (args.done()) {
    const Set* const set = ctx.db.read<Set>(key);
    if (set == nullptr) return ctx.reply.null();
    return set->draw(ctx.random(), [&](std::string_view member) { ctx.reply.bulk(member); });
  }
  const RandomElements wanted(args);
  const Set* const set = ctx.db.read<Set>(key);
  if (set == nullptr) return ctx.reply.array(0);
  const auto for_each = [&](Population::Visitor visit) {
    set->for_each([&](std::string_view member) { visit(member, {}); });
  };
  const auto draw = [&](Population::Visitor visit) {
    set->draw(ctx.random(), [&](std::string_view member) { visit(member, {}); });
  };
  wanted.reply(ctx, {set->size(), for_each, draw});
}

// Replies with each member, and feeds them as one SREM.
void pop_random_members(Context& ctx, Writer<Set>& set, size_t count) {
  std::vector<std::string> popped;
  for (size_t i = 0; i < count; ++i) {
    set.get()->draw(ctx.random(), [&](std::string_view member) {
      ctx.reply.bulk(member);
      if (count == 1) {
        ctx.propagate({"SREM", set.key(), member});
      } else if (ctx.is_fed()) {
        popped.emplace_back(member);
      }
      set.remove(member);
    });
  }
  if (popped.empty()) return;
  std::vector<std::string_view> effect{"SREM", set.key()};
  effect.insert(effect.end(), popped.begin(), popped.end());
  ctx.propagate(effect);
}

void spop(Context& ctx, Args args) {
  const auto key = args.next();
  if (args.remaining() > 1) fail(errors::kSyntax);
  const bool counted = !args.done();
  const auto count = static_cast<size_t>(counted ? args.next_non_negative() : 1);
  auto set = ctx.db.write<Set>(key);
  if (!set.exists() || count == 0) return counted ? ctx.reply.set(0) : ctx.reply.null();
  if (counted && count >= set.size()) {
    reply_members(ctx.reply, set.get());
    set.clear();
    ctx.propagate({"DEL", key});
  } else {
    if (counted) ctx.reply.set(count);
    constexpr size_t kMostPerEffect = 1024;
    for (size_t done = 0; done < count; done += kMostPerEffect)
      pop_random_members(ctx, set, std::min(count - done, kMostPerEffect));
  }
  set.notify(EventClass::kSet, "spop");
}

constexpr Command kSetCommands[] = {
    {.name = "sadd",
     .arity = -3,
     .flags = kWrite | kDenyOom | kFast,
     .keys = {key_at(1, kInserts)},
     .members = members_from(2),
     .run = sadd,
     .syntax = "key member [member ...]",
     .summary = "Add members to a set."},
    {.name = "srem",
     .arity = -3,
     .flags = kWrite | kFast,
     .keys = {key_at(1, kDeletes)},
     .members = members_from(2),
     .run = srem,
     .syntax = "key member [member ...]",
     .summary = "Remove members from a set."},
    {.name = "smove",
     .arity = 4,
     .flags = kWrite | kFast,
     .keys = {key_at(1, kTakes), key_at(2, kInserts)},
     .members = member_at(3),
     .run = smove,
     .syntax = "source destination member",
     .summary = "Move a member from one set to another."},
    {.name = "scard",
     .arity = 2,
     .flags = kReadOnly | kFast,
     .keys = {key_at(1, kInspects)},
     .run = scard,
     .syntax = "key",
     .summary = "Count the members of a set."},
    {.name = "sismember",
     .arity = 3,
     .flags = kReadOnly | kFast,
     .keys = {key_at(1, kInspects)},
     .members = member_at(2),
     .run = sismember,
     .syntax = "key member",
     .summary = "Tell whether a set has a member."},
    {.name = "smismember",
     .arity = -3,
     .flags = kReadOnly | kFast,
     .keys = {key_at(1, kReads)},
     .members = members_from(2),
     .run = smismember,
     .syntax = "key member [member ...]",
     .summary = "Tell which of several members a set has."},
    {.name = "smembers",
     .arity = 2,
     .flags = kReadOnly,
     .keys = {key_at(1, kReads)},
     .run = smembers,
     .syntax = "key",
     .summary = "Get all the members of a set."},
    {.name = "sscan",
     .arity = -3,
     .flags = kReadOnly,
     .keys = {key_at(1, kReads)},
     .run = sscan,
     .syntax = "key cursor [MATCH pattern] [COUNT count]",
     .summary = "Walk the members of a set, a few at a time."},
    {.name = "srandmember",
     .arity = -2,
     .flags = kReadOnly,
     .keys = {key_at(1, kReads)},
     .run = srandmember,
     .syntax = "key [count]",
     .summary = "Get members of a set at random. A negative count allows repeats."},
    {.name = "spop",
     .arity = -2,
     .flags = kWrite | kFast,
     .keys = {key_at(1, kTakes)},
     .run = spop,
     .syntax = "key [count]",
     .summary = "Take members out of a set at random."},
};

}  // namespace

void add_set_commands(CommandTable& table) {
  table.add(Group::kSet, kSetCommands);
  add_set_algebra_commands(table);
}

}  // namespace perigee
