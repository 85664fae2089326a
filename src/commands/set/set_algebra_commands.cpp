// The commands that combine sets.

#include "commands/set/algebra.h"
#include "commands/set/set_commands.h"
#include "store/key_writer.h"

namespace perigee {
namespace {

using SetOperation = void (*)(Context& ctx, Argv keys, SortedSet::Visitor visit);

std::vector<Operand> read_sets(Context& ctx, Argv keys) {
  std::vector<Operand> operands;
  operands.reserve(keys.size());
  for (const auto key : keys) operands.emplace_back(ctx.db.read<Set>(key));
  return operands;
}

void visit_intersection(Context& ctx, Argv keys, SortedSet::Visitor visit) {
  auto operands = read_sets(ctx, keys);
  intersect(operands, Aggregation::kSum, visit);
}

void visit_difference(Context& ctx, Argv keys, SortedSet::Visitor visit) {
  subtract(read_sets(ctx, keys), ctx.random(), visit);
}

// With repeats, for collect_set() to drop: a Set also gives a union of integers its order.
void visit_all_members(Context& ctx, Argv keys, SortedSet::Visitor visit) {
  for (const Operand& operand : read_sets(ctx, keys)) operand.for_each(visit);
}

Set collect_set(Context& ctx, SetOperation operation, Argv keys) {
  Set result;
  operation(ctx, keys, [&](std::string_view member, double /*score*/) { result.add(member, ctx.random()); });
  return result;
}

template <SetOperation kOperation>
void reply_set_operation(Context& ctx, Args args) {
  const Reply::Mark opened = ctx.reply.open(Aggregate::kSet);
  size_t count = 0;
  kOperation(ctx, args.rest(), [&](std::string_view member, double /*score*/) {
    ctx.reply.bulk(member);
    ++count;
  });
  ctx.reply.close(opened, Aggregate::kSet, count);
}

void sunion(Context& ctx, Args args) {
  const Set united = collect_set(ctx, visit_all_members, args.rest());
  reply_members(ctx.reply, &united);
}

template <SetOperation kOperation>
void store_set_operation(Context& ctx, Args args) {
  const auto destination = args.next();
  Set result = collect_set(ctx, kOperation, args.rest());
  ctx.reply.integer(static_cast<int64_t>(result.size()));
  ctx.db.write_key(destination).store_result(std::move(result), EventClass::kSet, ctx.command.name);
}

void sintercard(Context& ctx, Args args) {
  const auto count = static_cast<size_t>(args.next_integer_in(1, INT64_MAX, "ERR numkeys should be greater than 0"));
  if (count > args.remaining()) fail("ERR Number of keys can't be greater than number of args");
  const Argv keys = args.take(count);
  const size_t limit = parse_count_limit(args);
  auto operands = read_sets(ctx, keys);
  ctx.reply.integer(static_cast<int64_t>(count_intersection(operands, limit)));
}

constexpr Command kSetAlgebraCommands[] = {
    {.name = "sinter",
     .arity = -2,
     .flags = kReadOnly,
     .keys = {keys_from(1, kReads)},
     .run = reply_set_operation<visit_intersection>,
     .syntax = "key [key ...]",
     .summary = "Get the members that are in all of several sets."},
    {.name = "sunion",
     .arity = -2,
     .flags = kReadOnly,
     .keys = {keys_from(1, kReads)},
     .run = sunion,
     .syntax = "key [key ...]",
     .summary = "Get the members that are in any of several sets."},
    {.name = "sdiff",
     .arity = -2,
     .flags = kReadOnly,
     .keys = {keys_from(1, kReads)},
     .run = reply_set_operation<visit_difference>,
     .syntax = "key [key ...]",
     .summary = "Get the members of the first set that are in none of the others."},
    {.name = "sinterstore",
     .arity = -3,
     .flags = kWrite | kDenyOom,
     .keys = {key_at(1, kOverwrites), keys_from(2, kReads)},
     .run = store_set_operation<visit_intersection>,
     .syntax = "destination key [key ...]",
     .summary = "Store the result of SINTER."},
    {.name = "sunionstore",
     .arity = -3,
     .flags = kWrite | kDenyOom,
     .keys = {key_at(1, kOverwrites), keys_from(2, kReads)},
     .run = store_set_operation<visit_all_members>,
     .syntax = "destination key [key ...]",
     .summary = "Store the result of SUNION."},
    {.name = "sdiffstore",
     .arity = -3,
     .flags = kWrite | kDenyOom,
     .keys = {key_at(1, kOverwrites), keys_from(2, kReads)},
     .run = store_set_operation<visit_difference>,
     .syntax = "destination key [key ...]",
     .summary = "Store the result of SDIFF."},
    {.name = "sintercard",
     .arity = -3,
     .flags = kReadOnly,
     .keys = {counted_keys(1, kReads)},
     .run = sintercard,
     .syntax = "numkeys key [key ...] [LIMIT limit]",
     .summary = "Count the members that are in all of several sets."},
};

}  // namespace

void add_set_algebra_commands(CommandTable& table) { table.add(Group::kSet, kSetAlgebraCommands); }

}  // namespace perigee
