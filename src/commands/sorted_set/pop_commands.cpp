// The commands that take the lowest or highest members of a sorted set.

#include <algorithm>

#include "commands/shared/arguments.h"
#include "commands/shared/multi_pop.h"
#include "commands/sorted_set/scores.h"
#include "commands/sorted_set/sorted_set_commands.h"

namespace perigee {
namespace {

// Writes each member to `out`. There must be that many.
void pop_scored(Context& ctx, Writer<SortedSet>& set, bool highest, size_t count, const ScoredReply& out) {
  const size_t first = highest ? set.size() - count : 0;
  set.get()->for_range(first, count, highest, out);
  set.remove_range(first, count);
  set.notify(EventClass::kSortedSet, highest ? "zpopmax" : "zpopmin");
  if (ctx.is_fed()) ctx.propagate({highest ? "ZPOPMAX" : "ZPOPMIN", set.key(), integer_text(count)});
}

template <bool kHighest>
void zpop(Context& ctx, Args args) {
  const auto key = args.next();
  if (args.remaining() > 1) fail(errors::kSyntax);
  const bool counted = !args.done();
  const auto wanted = static_cast<size_t>(counted ? args.next_non_negative() : 1);
  auto set = ctx.db.write<SortedSet>(key);
  const size_t count = std::min(wanted, set.size());
  const ScoredReply out(ctx.reply, counted ? ScoredReply::shape_for(ctx.reply, true) : ScoredReply::kFlat);
  out.begin(count);
  if (count != 0) pop_scored(ctx, set, kHighest, count, out);
}

// Gives `pop` the first of the keys that exists. Otherwise waits for one, if there is a time-out, or replies null.
void pop_first_sorted_set(Context& ctx, Argv keys, std::optional<int64_t> timeout_ms,
                          FunctionRef<void(Writer<SortedSet>&)> pop) {
  for (const auto key : keys) {
    auto set = ctx.db.write<SortedSet>(key);
    if (set.exists()) return pop(set);
  }
  if (timeout_ms && ctx.block({.keys = keys, .type = ValueType::kSortedSet, .timeout_ms = *timeout_ms})) return;
  ctx.reply.null_array();
}

template <bool kHighest>
void bzpop(Context& ctx, Args args) {
  const Argv keys = args.take(args.remaining() - 1);
  pop_first_sorted_set(ctx, keys, parse_timeout_seconds(ctx, args.next()), [&](Writer<SortedSet>& set) {
    ctx.reply.array(3);
    ctx.reply.bulk(set.key());
    pop_scored(ctx, set, kHighest, 1, ScoredReply(ctx.reply, ScoredReply::kFlat));
  });
}

template <bool kBlocks>
void zmpop(Context& ctx, Args args) {
  const std::string_view timeout = kBlocks ? args.next() : "";
  const MultiPop request(args, "MIN", "MAX");
  const auto timeout_ms = kBlocks ? std::optional(parse_timeout_seconds(ctx, timeout)) : std::nullopt;
  pop_first_sorted_set(ctx, request.keys, timeout_ms, [&](Writer<SortedSet>& set) {
    const size_t count = std::min(request.count, set.size());
    ctx.reply.array(2);
    ctx.reply.bulk(set.key());
    ctx.reply.array(count);
    pop_scored(ctx, set, request.from_high_end, count, ScoredReply(ctx.reply, ScoredReply::kPairs));
  });
}

constexpr Command kSortedSetPopCommands[] = {
    {.name = "zpopmin",
     .arity = -2,
     .flags = kWrite | kFast,
     .keys = {key_at(1, kTakes)},
     .run = zpop<false>,
     .syntax = "key [count]",
     .summary = "Take the members with the lowest scores."},
    {.name = "zpopmax",
     .arity = -2,
     .flags = kWrite | kFast,
     .keys = {key_at(1, kTakes)},
     .run = zpop<true>,
     .syntax = "key [count]",
     .summary = "Take the members with the highest scores."},
    {.name = "bzpopmin",
     .arity = -3,
     .flags = kWrite | kBlocking | kFast,
     .keys = {keys_from(1, kTakes, -2)},
     .run = bzpop<false>,
     .syntax = "key [key ...] timeout",
     .summary = "Take the member with the lowest score, waiting for one if need be."},
    {.name = "bzpopmax",
     .arity = -3,
     .flags = kWrite | kBlocking | kFast,
     .keys = {keys_from(1, kTakes, -2)},
     .run = bzpop<true>,
     .syntax = "key [key ...] timeout",
     .summary = "Take the member with the highest score, waiting for one if need be."},
    {.name = "zmpop",
     .arity = -4,
     .flags = kWrite,
     .keys = {counted_keys(1, kTakes)},
     .run = zmpop<false>,
     .syntax = "numkeys key [key ...] <MIN | MAX> [COUNT count]",
     .summary = "Take members from the first of several sorted sets that has any."},
    {.name = "bzmpop",
     .arity = -5,
     .flags = kWrite | kBlocking,
     .keys = {counted_keys(2, kTakes)},
     .run = zmpop<true>,
     .syntax = "timeout numkeys key [key ...] <MIN | MAX> [COUNT count]",
     .summary = "Like ZMPOP, but wait for a member if need be."},
};

}  // namespace

void add_sorted_set_pop_commands(CommandTable& table) { table.add(Group::kSortedSet, kSortedSetPopCommands); }

}  // namespace perigee
