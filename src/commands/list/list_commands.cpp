// The commands that add to a list, read it, or change it in the middle.

#include "commands/list/list_commands.h"

#include <algorithm>
#include <vector>

#include "commands/families.h"
#include "commands/shared/arguments.h"

namespace perigee {
namespace {

template <ListEnd kEnd, bool kMayCreate>
void list_push(Context& ctx, Args args) {
  auto list = ctx.db.write<List>(args.next());
  if (kMayCreate || list.exists()) push_and_notify(list, kEnd, args.rest());
  ctx.reply.integer(std::ssize(list));
}

void llen(Context& ctx, Args args) {
  const List* const list = ctx.db.read<List>(args.next());
  ctx.reply.integer(list != nullptr ? std::ssize(*list) : 0);
}

std::optional<size_t> resolve_list_index(int64_t index, const List& list) {
  if (index < 0) index += std::ssize(list);
  if (index < 0 || index >= std::ssize(list)) return std::nullopt;
  return static_cast<size_t>(index);
}

void lindex(Context& ctx, Args args) {
  const List* const list = ctx.db.read<List>(args.next());
  if (list == nullptr) return ctx.reply.null();
  const auto index = resolve_list_index(args.next_integer(), *list);
  index ? ctx.reply.bulk(list->at(*index)) : ctx.reply.null();
}

void lrange(Context& ctx, Args args) {
  const auto key = args.next();
  const int64_t start = args.next_integer();
  const int64_t stop = args.next_integer();
  const List* const list = ctx.db.read<List>(key);
  if (list == nullptr) return ctx.reply.array(0);
  const IndexRange range = clip_range(start, stop, list->size());
  Reply& reply = ctx.reply;
  reply.array(range.count);
  list->for_each(range.first, range.count, [&reply](std::string_view element) { reply.bulk(element); });
}

// A search for the copies of an element. As in the commands, a limit of zero is no limit.
struct ListSearch {
  std::string_view element;
  ListEnd from = ListEnd::kFront;
  uint64_t skipped_matches = 0;
  uint64_t most_matches = 1;
  uint64_t most_examined = 0;

  // Takes the direction from the sign of a number, and returns its magnitude.
  uint64_t next_directed(Args& args) {
    const int64_t number = args.next_integer_in(-INT64_MAX, INT64_MAX);
    from = number < 0 ? ListEnd::kBack : ListEnd::kFront;
    return static_cast<uint64_t>(std::abs(number));
  }

  // The indexes, in the order in which they are met.
  std::vector<size_t> run(const List& list) const {
    std::vector<size_t> indexes;
    uint64_t examined = 0;
    uint64_t matches = 0;
    list.walk(from, [&, wanted = element, limit = most_examined](std::string_view candidate) {
      ++examined;
      if (equal_bytes(candidate, wanted) && ++matches > skipped_matches) {
        indexes.push_back(from == ListEnd::kFront ? examined - 1 : list.size() - examined);
        if (indexes.size() == most_matches) return false;
      }
      return examined != limit;
    });
    return indexes;
  }
};

void lpos(Context& ctx, Args args) {
  const auto key = args.next();
  ListSearch search{args.next()};
  bool wants_array = false;
  while (!args.done()) {
    if (args.accept("RANK")) {
      const uint64_t rank = search.next_directed(args);
      if (rank == 0) {
        fail(
            "ERR RANK can't be zero: use 1 to start from the first match, 2 from the second ... "
            "or use negative to start from the end of the list");
      }
      search.skipped_matches = rank - 1;
    } else if (args.accept("COUNT")) {
      search.most_matches = static_cast<uint64_t>(args.next_non_negative("ERR COUNT can't be negative"));
      wants_array = true;
    } else if (args.accept("MAXLEN")) {
      search.most_examined = static_cast<uint64_t>(args.next_non_negative("ERR MAXLEN can't be negative"));
    } else {
      fail(errors::kSyntax);
    }
  }
  const List* const list = ctx.db.read<List>(key);
  const auto indexes = list != nullptr ? search.run(*list) : std::vector<size_t>();
  if (!wants_array && indexes.empty()) return ctx.reply.null();
  if (wants_array) ctx.reply.array(indexes.size());
  for (const size_t index : indexes) ctx.reply.integer(static_cast<int64_t>(index));
}

void lset(Context& ctx, Args args) {
  auto list = ctx.db.write<List>(args.next());
  if (!list.exists()) fail(errors::kNoSuchKey);
  const auto index = resolve_list_index(args.next_integer(), *list.get());
  if (!index) fail("ERR index out of range");
  list.replace(*index, args.next());
  list.notify(EventClass::kList, "lset");
  ctx.reply.ok();
}

void linsert(Context& ctx, Args args) {
  const auto key = args.next();
  const bool after = args.accept("AFTER");
  if (!after && !args.accept("BEFORE")) fail(errors::kSyntax);
  auto list = ctx.db.write<List>(key);
  if (!list.exists()) return ctx.reply.integer(0);
  const auto pivots = ListSearch{args.next()}.run(*list.get());
  if (pivots.empty()) return ctx.reply.integer(-1);
  list.insert(pivots[0] + (after ? 1 : 0), args.next());
  list.notify(EventClass::kList, "linsert");
  ctx.reply.integer(std::ssize(list));
}

void lrem(Context& ctx, Args args) {
  const auto key = args.next();
  ListSearch search;
  search.most_matches = search.next_directed(args);
  search.element = args.next();
  auto list = ctx.db.write<List>(key);
  if (!list.exists()) return ctx.reply.integer(0);
  auto indexes = search.run(*list.get());
  if (search.from == ListEnd::kBack) std::reverse(indexes.begin(), indexes.end());
  list.erase_copies(indexes, search.element);
  if (!indexes.empty()) list.notify(EventClass::kList, "lrem");
  ctx.reply.integer(std::ssize(indexes));
}

void ltrim(Context& ctx, Args args) {
  const auto key = args.next();
  const int64_t start = args.next_integer();
  const int64_t stop = args.next_integer();
  auto list = ctx.db.write<List>(key);
  if (list.exists()) {
    const IndexRange kept = clip_range(start, stop, list.size());
    // To WATCH and tracking, Redis counts even this as a change.
    if (kept.count == list.size()) ctx.store().events.key_event(Event::Kind::kKeyChanged, ctx.db.index(), key);
    list.pop(ListEnd::kFront, kept.first);
    list.pop(ListEnd::kBack, list.size() - kept.count);
    list.notify(EventClass::kList, "ltrim");
  }
  ctx.reply.ok();
}

constexpr Command kListCommands[] = {
    {.name = "lpush",
     .arity = -3,
     .flags = kWrite | kDenyOom | kFast,
     .keys = {key_at(1, kInserts)},
     .run = list_push<ListEnd::kFront, true>,
     .syntax = "key element [element ...]",
     .summary = "Add elements to the front of a list."},
    {.name = "rpush",
     .arity = -3,
     .flags = kWrite | kDenyOom | kFast,
     .keys = {key_at(1, kInserts)},
     .run = list_push<ListEnd::kBack, true>,
     .syntax = "key element [element ...]",
     .summary = "Add elements to the back of a list."},
    {.name = "lpushx",
     .arity = -3,
     .flags = kWrite | kDenyOom | kFast,
     .keys = {key_at(1, kInserts)},
     .run = list_push<ListEnd::kFront, false>,
     .syntax = "key element [element ...]",
     .summary = "Add elements to the front of a list that exists."},
    {.name = "rpushx",
     .arity = -3,
     .flags = kWrite | kDenyOom | kFast,
     .keys = {key_at(1, kInserts)},
     .run = list_push<ListEnd::kBack, false>,
     .syntax = "key element [element ...]",
     .summary = "Add elements to the back of a list that exists."},
    {.name = "llen",
     .arity = 2,
     .flags = kReadOnly | kFast,
     .keys = {key_at(1, kInspects)},
     .run = llen,
     .syntax = "key",
     .summary = "Count the elements of a list."},
    {.name = "lindex",
     .arity = 3,
     .flags = kReadOnly,
     .keys = {key_at(1, kReads)},
     .run = lindex,
     .syntax = "key index",
     .summary = "Get the element at an index."},
    {.name = "lrange",
     .arity = 4,
     .flags = kReadOnly,
     .keys = {key_at(1, kReads)},
     .run = lrange,
     .syntax = "key start stop",
     .summary = "Get a range of elements."},
    {.name = "lpos",
     .arity = -3,
     .flags = kReadOnly,
     .keys = {key_at(1, kReads)},
     .run = lpos,
     .syntax = "key element [RANK rank] [COUNT matches] [MAXLEN length]",
     .summary = "Find where an element stands."},
    {.name = "lset",
     .arity = 4,
     .flags = kWrite | kDenyOom,
     .keys = {key_at(1, kUpdates)},
     .run = lset,
     .syntax = "key index element",
     .summary = "Replace the element at an index."},
    {.name = "linsert",
     .arity = 5,
     .flags = kWrite | kDenyOom,
     .keys = {key_at(1, kInserts)},
     .run = linsert,
     .syntax = "key <BEFORE | AFTER> pivot element",
     .summary = "Insert an element next to the first one that equals the pivot."},
    {.name = "lrem",
     .arity = 4,
     .flags = kWrite,
     .keys = {key_at(1, kDeletes)},
     .run = lrem,
     .syntax = "key count element",
     .summary =
         "Remove copies of an element: from the front, from the back if the count is negative, or all if it is zero."},
    {.name = "ltrim",
     .arity = 4,
     .flags = kWrite,
     .keys = {key_at(1, kDeletes)},
     .run = ltrim,
     .syntax = "key start stop",
     .summary = "Keep only a range of elements."},
};

}  // namespace

void add_list_commands(CommandTable& table) {
  table.add(Group::kList, kListCommands);
  add_list_pop_commands(table);
}

}  // namespace perigee
