#include <algorithm>
#include <vector>

#include "commands/families.h"
#include "commands/set/algebra.h"
#include "commands/shared/arguments.h"
#include "commands/shared/ranking.h"
#include "commands/sort/sort_pattern.h"
#include "engine/acl/acl.h"
#include "store/key_writer.h"
#include "types/list.h"

namespace perigee {
namespace {

struct SortOptions {
  SortOptions(const Context& ctx, Args args) {
    while (!args.done()) {
      if (args.accept("ASC")) {
        descending = false;
      } else if (args.accept("DESC")) {
        descending = true;
      } else if (args.accept("ALPHA")) {
        alphabetic = true;
      } else if (args.remaining() > 2 && args.accept("LIMIT")) {
        offset = static_cast<size_t>(std::max<int64_t>(args.next_integer(), 0));
        limit = static_cast<size_t>(args.next_integer());
      } else if (ctx.command.is(kWrite) && args.accept("STORE")) {
        destination = args.next();
      } else if (args.accept("BY")) {
        if (by.emplace(args.next()).names_keys()) require_every_key(ctx, "BY");
        sorts = sorts && by->names_keys();
      } else if (args.accept("GET")) {
        gets.emplace_back(args.next());
        require_every_key(ctx, "GET");
      } else {
        fail(errors::kSyntax);
      }
    }
    if (gets.empty()) gets.emplace_back("#");
  }

  // The keys that a pattern will name cannot be checked beforehand.
  static void require_every_key(const Context& ctx, std::string_view option) {
    if (!Acl::may_read_every_key(ctx))
      fail("ERR ", option, " option of SORT denied due to insufficient ACL permissions.");
  }

  // The positions that LIMIT selects. A negative count is all the rest.
  IndexRange window(size_t size) const {
    const size_t first = std::min(offset, size);
    return {first, std::min(limit, size - first)};
  }

  bool sorts = true;
  bool descending = false;
  bool alphabetic = false;
  size_t offset = 0;
  size_t limit = SIZE_MAX;
  std::optional<SortPattern> by;
  std::vector<SortPattern> gets;
  std::optional<std::string_view> destination;
};

struct SortItem {
  std::string_view element;
  double number = 0;
  std::optional<std::string_view> text;
};

// A list, a set or a sorted set.
class SortSource {
 public:
  explicit SortSource(const Entry* entry)
      : entry_(entry), members_(entry != nullptr && entry->type() != ValueType::kList ? entry : nullptr) {}

  bool is(ValueType type) const { return entry_ != nullptr && entry_->type() == type; }
  size_t size() const { return entry_ != nullptr ? entry_->value_size() : 0; }

  std::vector<SortItem> items(IndexRange range) const {
    std::vector<SortItem> items;
    if (range.count == 0) return items;
    items.reserve(range.count);
    const auto add = [&](std::string_view element, double /*score*/ = 0) { items.push_back({element}); };
    if (is(ValueType::kList)) {
      entry_->as<List>().for_each(range.first, range.count, add);
    } else if (is(ValueType::kSortedSet)) {
      entry_->as<SortedSet>().for_range(range.first, range.count, false, add);
    } else {
      size_t index = 0;
      members_.for_each([&](std::string_view member, double /*score*/) {
        if (index++ >= range.first && items.size() < range.count) add(member);
      });
    }
    return items;
  }

 private:
  const Entry* entry_;
  Operand members_;
};

void weigh_items(Context& ctx, std::vector<SortItem>& items, SortOptions& options) {
  for (SortItem& item : items) {
    item.text = options.by ? options.by->lookup(ctx.db, item.element) : item.element;
    if (options.alphabetic || !item.text) continue;
    item.number = to_double(*item.text, "ERR One or more scores can't be converted into double");
  }
}

std::vector<SortItem> sorted_items(Context& ctx, const SortSource& source, SortOptions& options) {
  std::vector<SortItem> items = source.items({0, source.size()});
  weigh_items(ctx, items, options);
  // Equal texts keep their order, except when a set is stored: on a replica it may have another.
  const bool breaks_ties = source.is(ValueType::kSet) && options.destination;
  const auto ascending = [&](const SortItem& a, const SortItem& b) {
    if (!options.alphabetic) return a.number < b.number || (a.number == b.number && a.element < b.element);
    const auto order = a.text <=> b.text;
    return std::is_lt(order) || (std::is_eq(order) && breaks_ties && a.element < b.element);
  };
  const IndexRange window = options.window(items.size());
  keep_first_in_order(items, window.first + window.count, [&](const SortItem& a, const SortItem& b) {
    return options.descending ? ascending(b, a) : ascending(a, b);
  });
  items.erase(items.begin(), items.begin() + static_cast<ptrdiff_t>(window.first));
  return items;
}

std::vector<SortItem> unsorted_items(const SortSource& source, const SortOptions& options) {
  const IndexRange window = options.window(source.size());
  if (!options.descending || source.is(ValueType::kSet)) return source.items(window);
  std::vector<SortItem> items = source.items({source.size() - window.first - window.count, window.count});
  std::reverse(items.begin(), items.end());
  return items;
}

void sort_command(Context& ctx, Args args) {
  const auto key = args.next();
  SortOptions options(ctx, args);
  const SortSource source(ctx.db.find(key));
  // What is stored, or seen by a script, must not depend on the order of a hash table.
  if (!options.sorts && source.is(ValueType::kSet) && (options.destination || ctx.origin == Origin::kScript)) {
    options.sorts = options.alphabetic = true;
    options.by.reset();
  }
  const std::vector<SortItem> items =
      options.sorts ? sorted_items(ctx, source, options) : unsorted_items(source, options);

  List result;
  if (!options.destination) ctx.reply.array(items.size() * options.gets.size());
  for (const SortItem& item : items) {
    for (SortPattern& pattern : options.gets) {
      const auto value = pattern.lookup(ctx.db, item.element);
      options.destination ? result.push_back(value.value_or("")) : ctx.reply.bulk_or_null(value);
    }
  }
  if (!options.destination) return;
  ctx.reply.integer(std::ssize(result));
  ctx.db.write_key(*options.destination).store_result(std::move(result), EventClass::kList, "sortstore");
}

// The last STORE is the one that counts.
void find_sort_keys(Argv argv, KeyVisitor visit) {
  size_t destination = 0;
  for (size_t i = 2; i + 1 < argv.size(); ++i) {
    if (equals_ignoring_case(argv[i], "STORE")) {
      destination = ++i;
    } else if (equals_ignoring_case(argv[i], "BY") || equals_ignoring_case(argv[i], "GET")) {
      ++i;
    }
  }
  if (argv.size() > 1) visit(1, kReads);
  if (destination != 0) visit(destination, kOverwrites);
}

constexpr Command kSortCommands[] = {
    {.name = "sort",
     .arity = -2,
     .flags = kWrite | kDenyOom | kDangerous,
     .keys = {key_at(1, kReads)},
     .run = sort_command,
     .syntax = "key [BY pattern] [LIMIT offset count] [GET pattern [GET pattern ...]] [ASC | DESC] [ALPHA] [STORE "
               "destination]",
     .summary = "Sort a list, a set or a sorted set, and return or store the result.",
     .find_keys = find_sort_keys},
    {.name = "sort_ro",
     .arity = -2,
     .flags = kReadOnly | kDangerous,
     .keys = {key_at(1, kReads)},
     .run = sort_command,
     .syntax = "key [BY pattern] [LIMIT offset count] [GET pattern [GET pattern ...]] [ASC | DESC] [ALPHA]",
     .summary = "Sort a list, a set or a sorted set."},
};

}  // namespace

void add_sort_commands(CommandTable& table) { table.add(Group::kGeneric, kSortCommands); }

}  // namespace perigee
