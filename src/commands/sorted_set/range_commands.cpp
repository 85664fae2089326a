// The commands on a range of a sorted set: by rank, by score or by member.

#include <algorithm>

#include "commands/sorted_set/member_range.h"
#include "commands/sorted_set/scores.h"
#include "commands/sorted_set/sorted_set_commands.h"

namespace perigee {
namespace {

// "key from to" and the options of ZRANGE. The older commands fix `by` and `reversed` by their names.
class RangeQuery {
 public:
  enum Dialect : uint8_t { kOlder, kRange, kStore };

  RangeQuery(Context& ctx, Args args, Dialect dialect, RangeBy by = RangeBy::kRank, bool reversed = false)
      : by_(by), reversed_(reversed) {
    const Argv operands = args.take(3);
    parse_options(args, dialect);
    const MemberRange range(by_, operands[1], operands[2], reversed_);
    set_ = ctx.db.read<SortedSet>(operands[0]);
    if (set_ != nullptr) ranks_ = by_ == RangeBy::kRank ? range.ranks_in(*set_) : limited(range.ranks_in(*set_));
  }

  void reply(Reply& reply) const {
    const ScoredReply members(reply, ScoredReply::shape_for(reply, with_scores_));
    members.begin(ranks_.count);
    if (set_ != nullptr) set_->for_range(ranks_.first, ranks_.count, reversed_, members);
  }

  IndexRange ranks() const { return ranks_; }

  SortedSet copy(Random& random) const {
    SortedSet result;
    if (set_ == nullptr) return result;
    result.reserve(ranks_.count, random);
    set_->for_range(ranks_.first, ranks_.count, false,
                    [&](std::string_view member, double score) { result.push_back(member, score, random); });
    return result;
  }

 private:
  void parse_options(Args args, Dialect dialect) {
    while (!args.done()) {
      const bool by_is_open = dialect != kOlder && by_ == RangeBy::kRank;
      if (dialect != kStore && args.accept("WITHSCORES")) {
        with_scores_ = true;
      } else if (args.remaining() >= 3 && args.accept("LIMIT")) {
        offset_ = args.next_integer();
        limit_ = args.next_integer();
      } else if (dialect != kOlder && !reversed_ && args.accept("REV")) {
        reversed_ = true;
      } else if (by_is_open && args.accept("BYSCORE")) {
        by_ = RangeBy::kScore;
      } else if (by_is_open && args.accept("BYLEX")) {
        by_ = RangeBy::kLex;
      } else {
        fail(errors::kSyntax);
      }
    }
    if (limit_ != -1 && by_ == RangeBy::kRank) {
      fail("ERR syntax error, LIMIT is only supported in combination with either BYSCORE or BYLEX");
    }
    if (with_scores_ && by_ == RangeBy::kLex)
      fail("ERR syntax error, WITHSCORES not supported in combination with BYLEX");
  }

  // As unsigned numbers, a negative offset skips everything and a negative limit takes everything.
  IndexRange limited(IndexRange range) const {
    const size_t skipped = std::min(static_cast<size_t>(offset_), range.count);
    const size_t count = std::min(static_cast<size_t>(limit_), range.count - skipped);
    return {range.first + (reversed_ ? range.count - skipped - count : skipped), count};
  }

  RangeBy by_;
  bool reversed_;
  bool with_scores_ = false;
  int64_t offset_ = 0;
  int64_t limit_ = -1;
  const SortedSet* set_ = nullptr;
  IndexRange ranks_;
};

void zrange(Context& ctx, Args args) { RangeQuery(ctx, args, RangeQuery::kRange).reply(ctx.reply); }

template <RangeBy kBy, bool kReversed>
void older_zrange(Context& ctx, Args args) {
  RangeQuery(ctx, args, RangeQuery::kOlder, kBy, kReversed).reply(ctx.reply);
}

// Writes reach the feed by rank: among unequal scores, where a range of members falls depends on the tree's shape.
void zrangestore(Context& ctx, Args args) {
  const auto destination = args.next();
  const RangeQuery query(ctx, args, RangeQuery::kStore);
  if (const auto [first, count] = query.ranks(); count != 0) {
    ctx.propagate({"ZRANGESTORE", destination, args.peek(), integer_text(first), integer_text(first + count - 1)});
  } else if (ctx.db.peek(destination) != nullptr) {
    ctx.propagate({"DEL", destination});
  }
  SortedSet result = query.copy(ctx.random());
  ctx.reply.integer(static_cast<int64_t>(result.size()));
  ctx.db.write_key(destination).store_result(std::move(result), EventClass::kSortedSet, "zrangestore");
}

template <RangeBy kBy>
void zcount(Context& ctx, Args args) {
  const Argv operands = args.take(3);
  const MemberRange range(kBy, operands[1], operands[2]);
  const SortedSet* const set = ctx.db.read<SortedSet>(operands[0]);
  ctx.reply.integer(set != nullptr ? static_cast<int64_t>(range.ranks_in(*set).count) : 0);
}

template <RangeBy kBy>
void zremrange(Context& ctx, Args args) {
  const Argv operands = args.take(3);
  const MemberRange range(kBy, operands[1], operands[2]);
  auto set = ctx.db.write<SortedSet>(operands[0]);
  const auto [first, count] = set.exists() ? range.ranks_in(*set.get()) : IndexRange();
  ctx.reply.integer(static_cast<int64_t>(count));
  if (count == 0) return;
  set.remove_range(first, count);
  set.notify(EventClass::kSortedSet, ctx.command.name);
  if (ctx.is_fed()) ctx.propagate({"ZREMRANGEBYRANK", set.key(), integer_text(first), integer_text(first + count - 1)});
}

constexpr Command kSortedSetRangeCommands[] = {
    {.name = "zrange",
     .arity = -4,
     .flags = kReadOnly,
     .keys = {key_at(1, kReads)},
     .run = zrange,
     .syntax = "key start stop [BYSCORE | BYLEX] [REV] [LIMIT offset count] [WITHSCORES]",
     .summary = "Get a range of a sorted set, by position, score or member."},
    {.name = "zrangestore",
     .arity = -5,
     .flags = kWrite | kDenyOom,
     .keys = {key_at(1, kOverwrites), key_at(2, kReads)},
     .run = zrangestore,
     .syntax = "destination source start stop [BYSCORE | BYLEX] [REV] [LIMIT offset count]",
     .summary = "Store the result of ZRANGE."},
    {.name = "zrevrange",
     .arity = -4,
     .flags = kReadOnly,
     .keys = {key_at(1, kReads)},
     .run = older_zrange<RangeBy::kRank, true>,
     .syntax = "key start stop [WITHSCORES]",
     .summary = "Get a range of positions, from the highest score."},
    {.name = "zrangebyscore",
     .arity = -4,
     .flags = kReadOnly,
     .keys = {key_at(1, kReads)},
     .run = older_zrange<RangeBy::kScore, false>,
     .syntax = "key min max [WITHSCORES] [LIMIT offset count]",
     .summary = "Get the members in a range of scores."},
    {.name = "zrevrangebyscore",
     .arity = -4,
     .flags = kReadOnly,
     .keys = {key_at(1, kReads)},
     .run = older_zrange<RangeBy::kScore, true>,
     .syntax = "key max min [WITHSCORES] [LIMIT offset count]",
     .summary = "Get the members in a range of scores, highest first."},
    {.name = "zrangebylex",
     .arity = -4,
     .flags = kReadOnly,
     .keys = {key_at(1, kReads)},
     .run = older_zrange<RangeBy::kLex, false>,
     .syntax = "key min max [LIMIT offset count]",
     .summary = "Get a range of members that share one score, in byte order."},
    {.name = "zrevrangebylex",
     .arity = -4,
     .flags = kReadOnly,
     .keys = {key_at(1, kReads)},
     .run = older_zrange<RangeBy::kLex, true>,
     .syntax = "key max min [LIMIT offset count]",
     .summary = "Get a range of members that share one score, in reverse byte order."},
    {.name = "zcount",
     .arity = 4,
     .flags = kReadOnly | kFast,
     .keys = {key_at(1, kReads)},
     .run = zcount<RangeBy::kScore>,
     .syntax = "key min max",
     .summary = "Count the members in a range of scores."},
    {.name = "zlexcount",
     .arity = 4,
     .flags = kReadOnly | kFast,
     .keys = {key_at(1, kReads)},
     .run = zcount<RangeBy::kLex>,
     .syntax = "key min max",
     .summary = "Count a range of members that share one score."},
    {.name = "zremrangebyrank",
     .arity = 4,
     .flags = kWrite,
     .keys = {key_at(1, kDeletes)},
     .run = zremrange<RangeBy::kRank>,
     .syntax = "key start stop",
     .summary = "Remove the members in a range of positions."},
    {.name = "zremrangebyscore",
     .arity = 4,
     .flags = kWrite,
     .keys = {key_at(1, kDeletes)},
     .run = zremrange<RangeBy::kScore>,
     .syntax = "key min max",
     .summary = "Remove the members in a range of scores."},
    {.name = "zremrangebylex",
     .arity = 4,
     .flags = kWrite,
     .keys = {key_at(1, kDeletes)},
     .run = zremrange<RangeBy::kLex>,
     .syntax = "key min max",
     .summary = "Remove a range of members that share one score."},
};

}  // namespace

void add_sorted_set_range_commands(CommandTable& table) { table.add(Group::kSortedSet, kSortedSetRangeCommands); }

}  // namespace perigee
