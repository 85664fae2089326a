// The commands that combine sorted sets. A plain set may stand in for one.

#include <algorithm>
#include <vector>

#include "commands/set/algebra.h"
#include "commands/sorted_set/scores.h"
#include "commands/sorted_set/sorted_set_commands.h"

namespace perigee {
namespace {

enum class ScoredOperation : uint8_t { kUnion, kIntersection, kDifference };

// "numkeys key [key ...]"
std::vector<Operand> read_scored_operands(Context& ctx, Args& args) {
  const int64_t count = args.next_integer();
  if (count < 1) fail("ERR at least 1 input key is needed for '", ctx.command.name, "' command");
  const Argv keys = args.take(static_cast<size_t>(count));
  std::vector<Operand> operands;
  operands.reserve(keys.size());
  for (const auto key : keys) operands.emplace_back(ctx.db.find(key));
  return operands;
}

Aggregation parse_aggregation(Args& args) {
  if (args.accept("SUM")) return Aggregation::kSum;
  if (args.accept("MIN")) return Aggregation::kMin;
  if (args.accept("MAX")) return Aggregation::kMax;
  if (args.accept("COUNT")) return Aggregation::kCount;
  fail(errors::kSyntax);
}

// The result of an operation, in no order, and the operands that its members point into.
struct Combination {
  Combination(Context& ctx, Args args, ScoredOperation operation, bool stores)
      : operands(read_scored_operands(ctx, args)) {
    const bool weighs = operation != ScoredOperation::kDifference;
    Aggregation aggregation = Aggregation::kSum;
    while (!args.done()) {
      if (weighs && args.remaining() > operands.size() && args.accept("WEIGHTS")) {
        for (Operand& operand : operands) operand.weight = args.next_double("ERR weight value is not a float");
      } else if (weighs && args.accept("AGGREGATE")) {
        aggregation = parse_aggregation(args);
      } else if (!stores && args.accept("WITHSCORES")) {
        with_scores = true;
      } else {
        fail(errors::kSyntax);
      }
    }
    const auto collect = [&](std::string_view member, double score) { members.push_back({member, score}); };
    switch (operation) {
      case ScoredOperation::kUnion: unite(operands, aggregation, ctx.random(), collect); break;
      case ScoredOperation::kIntersection: intersect(operands, aggregation, collect); break;
      case ScoredOperation::kDifference: subtract(operands, ctx.random(), collect); break;
    }
  }

  std::vector<Operand> operands;
  std::vector<ScoredMember> members;
  bool with_scores = false;
};

template <ScoredOperation kOperation>
void reply_combination(Context& ctx, Args args) {
  Combination result(ctx, args, kOperation, false);
  std::sort(result.members.begin(), result.members.end());
  const ScoredReply out(ctx.reply, ScoredReply::shape_for(ctx.reply, result.with_scores));
  out.begin(result.members.size());
  for (const auto& [member, score] : result.members) out(member, score);
}

template <ScoredOperation kOperation>
void store_combination(Context& ctx, Args args) {
  const auto destination = args.next();
  Combination result(ctx, args, kOperation, true);
  ctx.reply.integer(std::ssize(result.members));
  SortedSet set = make_sorted_set(result.members, ctx.random());
  ctx.db.write_key(destination).store_result(std::move(set), EventClass::kSortedSet, ctx.command.name);
}

void zintercard(Context& ctx, Args args) {
  auto operands = read_scored_operands(ctx, args);
  ctx.reply.integer(static_cast<int64_t>(count_intersection(operands, parse_count_limit(args))));
}

constexpr Command kSortedSetAlgebraCommands[] = {
    {.name = "zunion",
     .arity = -3,
     .flags = kReadOnly,
     .keys = {counted_keys(1, kReads)},
     .run = reply_combination<ScoredOperation::kUnion>,
     .syntax = "numkeys key [key ...] [WEIGHTS weight [weight ...]] [AGGREGATE <SUM | MIN | MAX | COUNT>] [WITHSCORES]",
     .summary = "Get the members that are in any of several sorted sets, with their scores combined."},
    {.name = "zinter",
     .arity = -3,
     .flags = kReadOnly,
     .keys = {counted_keys(1, kReads)},
     .run = reply_combination<ScoredOperation::kIntersection>,
     .syntax = "numkeys key [key ...] [WEIGHTS weight [weight ...]] [AGGREGATE <SUM | MIN | MAX | COUNT>] [WITHSCORES]",
     .summary = "Get the members that are in all of several sorted sets, with their scores combined."},
    {.name = "zdiff",
     .arity = -3,
     .flags = kReadOnly,
     .keys = {counted_keys(1, kReads)},
     .run = reply_combination<ScoredOperation::kDifference>,
     .syntax = "numkeys key [key ...] [WITHSCORES]",
     .summary = "Get the members of the first sorted set that are in none of the others."},
    {.name = "zunionstore",
     .arity = -4,
     .flags = kWrite | kDenyOom,
     .keys = {key_at(1, kOverwrites), counted_keys(2, kReads)},
     .run = store_combination<ScoredOperation::kUnion>,
     .syntax = "destination numkeys key [key ...] [WEIGHTS weight [weight ...]] [AGGREGATE <SUM | MIN | MAX | COUNT>]",
     .summary = "Store the result of ZUNION."},
    {.name = "zinterstore",
     .arity = -4,
     .flags = kWrite | kDenyOom,
     .keys = {key_at(1, kOverwrites), counted_keys(2, kReads)},
     .run = store_combination<ScoredOperation::kIntersection>,
     .syntax = "destination numkeys key [key ...] [WEIGHTS weight [weight ...]] [AGGREGATE <SUM | MIN | MAX | COUNT>]",
     .summary = "Store the result of ZINTER."},
    {.name = "zdiffstore",
     .arity = -4,
     .flags = kWrite | kDenyOom,
     .keys = {key_at(1, kOverwrites), counted_keys(2, kReads)},
     .run = store_combination<ScoredOperation::kDifference>,
     .syntax = "destination numkeys key [key ...]",
     .summary = "Store the result of ZDIFF."},
    {.name = "zintercard",
     .arity = -3,
     .flags = kReadOnly,
     .keys = {counted_keys(1, kReads)},
     .run = zintercard,
     .syntax = "numkeys key [key ...] [LIMIT limit]",
     .summary = "Count the members that are in all of several sorted sets."},
};

}  // namespace

void add_sorted_set_algebra_commands(CommandTable& table) { table.add(Group::kSortedSet, kSortedSetAlgebraCommands); }

}  // namespace perigee
