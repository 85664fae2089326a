// The commands on single members of a sorted set.

#include "commands/sorted_set/sorted_set_commands.h"

#include "commands/families.h"
#include "commands/shared/random_elements.h"
#include "commands/shared/scan.h"
#include "commands/sorted_set/scores.h"

namespace perigee {
namespace {

ScoreOptions parse_zadd_options(Args& args, bool increments) {
  ScoreOptions options{.increments = increments};
  while (!args.done()) {
    if (args.accept("GT")) {
      options.only_greater = true;
    } else if (args.accept("LT")) {
      options.only_less = true;
    } else if (args.accept("INCR")) {
      options.increments = true;
    } else if (!options.accept_basic(args)) {
      break;
    }
  }
  if (args.done() || args.remaining() % 2 != 0) fail(errors::kSyntax);
  if (options.only_new && options.only_existing) fail("ERR XX and NX options at the same time are not compatible");
  if (int{options.only_new} + int{options.only_greater} + int{options.only_less} > 1) {
    fail("ERR GT, LT, and/or NX options at the same time are not compatible");
  }
  if (options.increments && args.remaining() > 2) fail("ERR INCR option supports a single increment-element pair");
  return options;
}

template <bool kIncrements>
void zadd(Context& ctx, Args args) {
  const auto key = args.next();
  const ScoreOptions options = parse_zadd_options(args, kIncrements);
  const Argv pairs = args.rest();
  // Every score is checked before anything changes. Reading the later ones twice is cheaper than storing them.
  const double first_score = to_double(pairs[0]);
  for (size_t i = 2; i < pairs.size(); i += 2) to_double(pairs[i]);
  ScoreUpdate update(ctx, key, options);
  update.apply(pairs[1], first_score);
  for (size_t i = 2; i < pairs.size(); i += 2) update.apply(pairs[i + 1], to_double(pairs[i]));
  update.finish();
}

void zrem(Context& ctx, Args args) {
  auto set = ctx.db.write<SortedSet>(args.next());
  int64_t removed = 0;
  for (const auto member : args.rest()) removed += set.remove(member) ? 1 : 0;
  if (removed != 0) set.notify(EventClass::kSortedSet, "zrem");
  ctx.reply.integer(removed);
}

void zcard(Context& ctx, Args args) {
  const SortedSet* const set = ctx.db.read<SortedSet>(args.next());
  ctx.reply.integer(set != nullptr ? static_cast<int64_t>(set->size()) : 0);
}

void reply_score(Reply& reply, const SortedSet* set, std::string_view member) {
  const auto score = set != nullptr ? set->score(member) : std::nullopt;
  score ? reply.real(*score) : reply.null();
}

void zscore(Context& ctx, Args args) {
  const SortedSet* const set = ctx.db.read<SortedSet>(args.next());
  reply_score(ctx.reply, set, args.next());
}

void zmscore(Context& ctx, Args args) {
  const SortedSet* const set = ctx.db.read<SortedSet>(args.next());
  ctx.reply.array(args.remaining());
  for (const auto member : args.rest()) reply_score(ctx.reply, set, member);
}

template <bool kReversed>
void zrank(Context& ctx, Args args) {
  const auto key = args.next();
  const auto member = args.next();
  if (args.remaining() > 1) ctx.fail_arity();
  const bool with_score = args.accept("WITHSCORE");
  args.expect_done();
  const SortedSet* const set = ctx.db.read<SortedSet>(key);
  const SortedSet::Place place = set != nullptr ? set->find(member) : SortedSet::Place();
  if (!place.score) return with_score ? ctx.reply.null_array() : ctx.reply.null();
  const size_t rank = set->rank(place);
  if (with_score) ctx.reply.array(2);
  ctx.reply.integer(static_cast<int64_t>(kReversed ? set->size() - 1 - rank : rank));
  if (with_score) ctx.reply.real(*place.score);
}

void zscan(Context& ctx, Args args) {
  const auto key = args.next();
  Scan scan(args.next());
  const SortedSet* const set = ctx.db.read<SortedSet>(key);
  if (set == nullptr) return scan.reply(ctx.reply, 0);
  scan.parse_options(args, Scan::kScoredMembers);
  scan.reply(ctx.reply, set->scan(scan.cursor, scan.count, [&](std::string_view member, double score) {
    if (!scan.matches(member)) return;
    scan.add(member);
    if (!scan.without_values) scan.add(double_text(score));
  }));
}

void zrandmember(Context& ctx, Args args) {
  const auto key = args.next();
  if (args.done()) {
    const SortedSet* const set = ctx.db.read<SortedSet>(key);
    if (set == nullptr) return ctx.reply.null();
    return set->for_range(ctx.random().below(set->size()), 1, false, ScoredReply(ctx.reply, ScoredReply::kMembersOnly));
  }
  const RandomElements wanted(args, "WITHSCORES");
  const SortedSet* const set = ctx.db.read<SortedSet>(key);
  if (set == nullptr) return ctx.reply.array(0);
  // An element's value is the bytes of its score.
  const auto visit_ranks = [&](size_t first, size_t count, Population::Visitor visit) {
    set->for_range(first, count, false, [&](std::string_view member, double score) {
      visit(member, {reinterpret_cast<const char*>(&score), sizeof(score)});
    });
  };
  const auto for_each = [&](Population::Visitor visit) { visit_ranks(0, set->size(), visit); };
  const auto draw = [&](Population::Visitor visit) { visit_ranks(ctx.random().below(set->size()), 1, visit); };
  wanted.reply(ctx, {set->size(), for_each, draw},
               [](Reply& reply, std::string_view score) { reply.real(load<double>(score.data())); });
}

constexpr Command kSortedSetCommands[] = {
    {.name = "zadd",
     .arity = -4,
     .flags = kWrite | kDenyOom | kFast,
     .keys = {key_at(1, kUpdates)},
     .members = members_from(3, -1, 2),
     .run = zadd<false>,
     .syntax = "key [NX | XX] [GT | LT] [CH] [INCR] score member [score member ...]",
     .summary = "Add members to a sorted set, or change their scores."},
    {.name = "zincrby",
     .arity = 4,
     .flags = kWrite | kDenyOom | kFast,
     .keys = {key_at(1, kReadsUpdates)},
     .members = member_at(3),
     .run = zadd<true>,
     .syntax = "key increment member",
     .summary = "Add to the score of a member."},
    {.name = "zrem",
     .arity = -3,
     .flags = kWrite | kFast,
     .keys = {key_at(1, kDeletes)},
     .members = members_from(2),
     .run = zrem,
     .syntax = "key member [member ...]",
     .summary = "Remove members from a sorted set."},
    {.name = "zcard",
     .arity = 2,
     .flags = kReadOnly | kFast,
     .keys = {key_at(1, kInspects)},
     .run = zcard,
     .syntax = "key",
     .summary = "Count the members of a sorted set."},
    {.name = "zscore",
     .arity = 3,
     .flags = kReadOnly | kFast,
     .keys = {key_at(1, kReads)},
     .members = member_at(2),
     .run = zscore,
     .syntax = "key member",
     .summary = "Get the score of a member."},
    {.name = "zmscore",
     .arity = -3,
     .flags = kReadOnly | kFast,
     .keys = {key_at(1, kReads)},
     .members = members_from(2),
     .run = zmscore,
     .syntax = "key member [member ...]",
     .summary = "Get the scores of several members."},
    {.name = "zrank",
     .arity = -3,
     .flags = kReadOnly | kFast,
     .keys = {key_at(1, kReads)},
     .members = member_at(2),
     .run = zrank<false>,
     .syntax = "key member [WITHSCORE]",
     .summary = "Get the position of a member, from the lowest score."},
    {.name = "zrevrank",
     .arity = -3,
     .flags = kReadOnly | kFast,
     .keys = {key_at(1, kReads)},
     .members = member_at(2),
     .run = zrank<true>,
     .syntax = "key member [WITHSCORE]",
     .summary = "Get the position of a member, from the highest score."},
    {.name = "zscan",
     .arity = -3,
     .flags = kReadOnly,
     .keys = {key_at(1, kReads)},
     .run = zscan,
     .syntax = "key cursor [MATCH pattern] [COUNT count] [NOSCORES]",
     .summary = "Walk the members and scores of a sorted set, a few at a time."},
    {.name = "zrandmember",
     .arity = -2,
     .flags = kReadOnly,
     .keys = {key_at(1, kReads)},
     .run = zrandmember,
     .syntax = "key [count [WITHSCORES]]",
     .summary = "Get members of a sorted set at random. A negative count allows repeats."},
};

}  // namespace

void add_sorted_set_commands(CommandTable& table) {
  table.add(Group::kSortedSet, kSortedSetCommands);
  add_sorted_set_range_commands(table);
  add_sorted_set_pop_commands(table);
  add_sorted_set_algebra_commands(table);
}

}  // namespace perigee
