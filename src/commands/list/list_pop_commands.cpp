// The commands that take from the end of a list. One that blocks goes to the feed as its plain form.

#include <algorithm>
#include <string>

#include "commands/list/list_commands.h"
#include "commands/shared/arguments.h"

namespace perigee {
namespace {

ListEnd next_list_end(Args& args) {
  if (args.accept("LEFT")) return ListEnd::kFront;
  if (args.accept("RIGHT")) return ListEnd::kBack;
  fail(errors::kSyntax);
}

std::string_view list_pop_command(ListEnd end) { return end == ListEnd::kFront ? "LPOP" : "RPOP"; }

void pop_and_notify(Writer<List>& list, ListEnd end, size_t count) {
  list.pop(end, count);
  list.notify(EventClass::kList, end == ListEnd::kFront ? "lpop" : "rpop");
}

void pop_list_element(Context& ctx, Writer<List>& list, ListEnd end) {
  ctx.reply.bulk(list.get()->peek(end));
  pop_and_notify(list, end, 1);
}

// Replies with an array, and returns its length.
size_t pop_list_elements(Context& ctx, Writer<List>& list, ListEnd end, int64_t most) {
  const size_t count = std::min(static_cast<size_t>(most), list.size());
  ctx.reply.array(count);
  if (count == 0) return 0;
  size_t left = count;
  list.get()->walk(end, [&](std::string_view element) {
    ctx.reply.bulk(element);
    return --left != 0;
  });
  pop_and_notify(list, end, count);
  return count;
}

template <ListEnd kEnd>
void list_pop(Context& ctx, Args args) {
  if (args.remaining() > 2) ctx.fail_arity();
  const auto key = args.next();
  const auto count = args.done() ? std::nullopt : std::optional(args.next_non_negative());
  auto list = ctx.db.write<List>(key);
  if (!list.exists()) return count ? ctx.reply.null_array() : ctx.reply.null();
  if (!count) return pop_list_element(ctx, list, kEnd);
  pop_list_elements(ctx, list, kEnd, *count);
}

// Replies with the first key that holds a list, and whatever `pop` says. False if there is none.
bool pop_first_list(Context& ctx, Argv keys, const auto& pop) {
  for (const auto key : keys) {
    auto list = ctx.db.write<List>(key);
    if (!list.exists()) continue;
    ctx.reply.array(2);
    ctx.reply.bulk(key);
    pop(list);
    return true;
  }
  return false;
}

bool wait_for_lists(Context& ctx, Argv keys, int64_t timeout_ms) {
  return ctx.block({.keys = keys, .type = ValueType::kList, .timeout_ms = timeout_ms});
}

template <ListEnd kEnd>
void blocking_list_pop(Context& ctx, Args args) {
  const Argv keys = args.take(args.remaining() - 1);
  const int64_t timeout_ms = parse_timeout_seconds(ctx, args.next());
  const bool popped = pop_first_list(ctx, keys, [&](Writer<List>& list) {
    pop_list_element(ctx, list, kEnd);
    ctx.propagate({list_pop_command(kEnd), list.key()});
  });
  if (!popped && !wait_for_lists(ctx, keys, timeout_ms)) ctx.reply.null_array();
}

struct ListMultiPop {
  Argv keys;
  ListEnd end;
  int64_t count = 1;

  explicit ListMultiPop(Args args)
      : keys(
            args.take(static_cast<size_t>(args.next_integer_in(1, INT64_MAX, "ERR numkeys should be greater than 0")))),
        end(next_list_end(args)) {
    if (args.accept("COUNT")) count = args.next_integer_in(1, INT64_MAX, "ERR count should be greater than 0");
    args.expect_done();
  }

  bool run(Context& ctx) const {
    return pop_first_list(ctx, keys, [&](Writer<List>& list) {
      const size_t popped = pop_list_elements(ctx, list, end, count);
      ctx.propagate({list_pop_command(end), list.key(), integer_text(popped)});
    });
  }
};

void lmpop(Context& ctx, Args args) {
  if (!ListMultiPop(args).run(ctx)) ctx.reply.null_array();
}

void blmpop(Context& ctx, Args args) {
  const auto timeout = args.next();
  const ListMultiPop pop(args);
  const int64_t timeout_ms = parse_timeout_seconds(ctx, timeout);
  if (!pop.run(ctx) && !wait_for_lists(ctx, pop.keys, timeout_ms)) ctx.reply.null_array();
}

struct ListMove {
  std::string_view source;
  std::string_view destination;
  ListEnd from = ListEnd::kBack;
  ListEnd to = ListEnd::kFront;

  // False, without a reply, if there is no source.
  bool run(Context& ctx) const {
    auto origin = ctx.db.write<List>(source);
    if (!origin.exists()) return false;
    const std::string_view element = origin.get()->peek(from);
    if (source == destination) {
      rotate(ctx, origin, std::string(element));
    } else {
      auto target = ctx.db.write<List>(destination);
      ctx.reply.bulk(element);
      push_and_notify(target, to, {&element, 1});
      pop_and_notify(origin, from, 1);
    }
    return true;
  }

  void rotate(Context& ctx, Writer<List>& list, std::string_view element) const {
    ctx.reply.bulk(element);
    push_and_notify(list, to, {&element, 1});
    pop_and_notify(list, from, 1);
  }

  // `plain` is the name of the command that does the same without a time-out.
  void run_or_wait(Context& ctx, std::string_view plain, std::string_view timeout) const {
    const int64_t timeout_ms = parse_timeout_seconds(ctx, timeout);
    if (run(ctx)) {
      std::string_view effect[5] = {plain};
      const auto end = std::copy(ctx.argv.begin() + 1, ctx.argv.end() - 1, effect + 1);
      ctx.propagate(Argv(effect, end));
    } else if (!wait_for_lists(ctx, {&source, 1}, timeout_ms)) {
      ctx.reply.null();
    }
  }
};

void lmove(Context& ctx, Args args) {
  const ListMove move{args.next(), args.next(), next_list_end(args), next_list_end(args)};
  if (!move.run(ctx)) ctx.reply.null();
}

void blmove(Context& ctx, Args args) {
  const ListMove move{args.next(), args.next(), next_list_end(args), next_list_end(args)};
  move.run_or_wait(ctx, "LMOVE", args.next());
}

void rpoplpush(Context& ctx, Args args) {
  const ListMove move{args.next(), args.next()};
  if (!move.run(ctx)) ctx.reply.null();
}

void brpoplpush(Context& ctx, Args args) {
  const ListMove move{args.next(), args.next()};
  move.run_or_wait(ctx, "RPOPLPUSH", args.next());
}

constexpr Command kListPopCommands[] = {
    {.name = "lpop",
     .arity = -2,
     .flags = kWrite | kFast,
     .keys = {key_at(1, kTakes)},
     .run = list_pop<ListEnd::kFront>,
     .syntax = "key [count]",
     .summary = "Take elements from the front of a list."},
    {.name = "rpop",
     .arity = -2,
     .flags = kWrite | kFast,
     .keys = {key_at(1, kTakes)},
     .run = list_pop<ListEnd::kBack>,
     .syntax = "key [count]",
     .summary = "Take elements from the back of a list."},
    {.name = "blpop",
     .arity = -3,
     .flags = kWrite | kBlocking,
     .keys = {keys_from(1, kTakes, -2)},
     .run = blocking_list_pop<ListEnd::kFront>,
     .syntax = "key [key ...] timeout",
     .summary = "Take the front element of the first list that has one, or wait for one."},
    {.name = "brpop",
     .arity = -3,
     .flags = kWrite | kBlocking,
     .keys = {keys_from(1, kTakes, -2)},
     .run = blocking_list_pop<ListEnd::kBack>,
     .syntax = "key [key ...] timeout",
     .summary = "Take the back element of the first list that has one, or wait for one."},
    {.name = "lmpop",
     .arity = -4,
     .flags = kWrite,
     .keys = {counted_keys(1, kTakes)},
     .run = lmpop,
     .syntax = "numkeys key [key ...] <LEFT | RIGHT> [COUNT count]",
     .summary = "Take elements from the first list that has any."},
    {.name = "blmpop",
     .arity = -5,
     .flags = kWrite | kBlocking,
     .keys = {counted_keys(2, kTakes)},
     .run = blmpop,
     .syntax = "timeout numkeys key [key ...] <LEFT | RIGHT> [COUNT count]",
     .summary = "Take elements from the first list that has any, or wait for some."},
    {.name = "lmove",
     .arity = 5,
     .flags = kWrite | kDenyOom,
     .keys = {key_at(1, kTakes), key_at(2, kInserts)},
     .run = lmove,
     .syntax = "source destination <LEFT | RIGHT> <LEFT | RIGHT>",
     .summary = "Move an element from an end of one list to an end of another."},
    {.name = "blmove",
     .arity = 6,
     .flags = kWrite | kDenyOom | kBlocking,
     .keys = {key_at(1, kTakes), key_at(2, kInserts)},
     .run = blmove,
     .syntax = "source destination <LEFT | RIGHT> <LEFT | RIGHT> timeout",
     .summary = "Move an element between lists, or wait for one."},
    {.name = "rpoplpush",
     .arity = 3,
     .flags = kWrite | kDenyOom,
     .keys = {key_at(1, kTakes), key_at(2, kInserts)},
     .run = rpoplpush,
     .syntax = "source destination",
     .summary = "Move the back element of one list to the front of another."},
    {.name = "brpoplpush",
     .arity = 4,
     .flags = kWrite | kDenyOom | kBlocking,
     .keys = {key_at(1, kTakes), key_at(2, kInserts)},
     .run = brpoplpush,
     .syntax = "source destination timeout",
     .summary = "Move the back element of one list to the front of another, or wait for one."},
};

}  // namespace

void add_list_pop_commands(CommandTable& table) { table.add(Group::kList, kListPopCommands); }

}  // namespace perigee
