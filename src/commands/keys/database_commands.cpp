// The commands for whole databases.

#include <string>
#include <vector>

#include "base/glob.h"
#include "commands/families.h"
#include "commands/shared/arguments.h"
#include "commands/shared/scan.h"
#include "engine/session.h"

namespace perigee {
namespace {

void keys(Context& ctx, Args args) {
  const auto pattern = args.next();
  const Reply::Mark start = ctx.reply.open(Aggregate::kArray);
  size_t count = 0;
  ctx.db.keyspace().table().for_each([&](const Entry* entry) {
    if (ctx.db.is_due(*entry) || !glob_matches(pattern, entry->key())) return;
    ctx.reply.bulk(entry->key());
    ++count;
  });
  ctx.reply.close(start, Aggregate::kArray, count);
}

void scan_keys(Context& ctx, Args args) {
  Scan scan(args.next());
  scan.parse_options(args, Scan::kKeys);
  std::vector<std::string> due;
  const uint64_t next = ctx.db.keyspace().table().scan(scan.cursor, scan.count, [&](const Entry* entry) {
    if (!scan.matches(entry->key())) return;
    if (ctx.db.is_due(*entry)) {
      due.emplace_back(entry->key());
    } else if (!scan.type || equals_ignoring_case(*scan.type, type_name(entry->type()))) {
      scan.add(entry->key());
    }
  });
  for (const auto& key : due) ctx.db.peek(key);
  scan.reply(ctx.reply, next);
}

void randomkey(Context& ctx, Args /*args*/) {
  // Where due keys are hidden rather than deleted, there may be no other kind to find.
  constexpr int kMostHiddenKeys = 100;
  for (int hidden = 0; const Entry* const entry = ctx.db.keyspace().table().random_node(ctx.random());) {
    if (!ctx.db.is_due(*entry) || hidden == kMostHiddenKeys) return ctx.reply.bulk(entry->key());
    ctx.db.peek(std::string(entry->key()));
    hidden += ctx.store().expiry_mode == ExpiryMode::kHide ? 1 : 0;
  }
  ctx.reply.null();
}

void dbsize(Context& ctx, Args /*args*/) { ctx.reply.integer(static_cast<int64_t>(ctx.db.keyspace().size())); }

void select_database(Context& ctx, Args args) {
  ctx.session.db = parse_database(ctx, args.next()).index();
  ctx.reply.ok();
}

void swapdb(Context& ctx, Args args) {
  constexpr std::string_view kErrors[] = {"ERR invalid first DB index", "ERR invalid second DB index"};
  const Argv indexes = args.rest();
  for (const auto error : kErrors) args.next_integer_in(INT32_MIN, INT32_MAX, error);
  ctx.store().swap(parse_database(ctx, indexes[0]), parse_database(ctx, indexes[1]));
  ctx.reply.ok();
}

// Both modes free in the background. A replica may hold what the primary does not, so even an empty flush is fed.
void begin_flush(Context& ctx, Args args) {
  if (!args.accept("ASYNC")) args.accept("SYNC");
  args.expect_done();
  ctx.propagate(ctx.argv);
}

void flushdb(Context& ctx, Args args) {
  begin_flush(ctx, args);
  ctx.store().flush(ctx.db);
  ctx.reply.ok();
}

void flushall(Context& ctx, Args args) {
  begin_flush(ctx, args);
  for (int i = 0; i < ctx.store().database_count(); ++i) ctx.store().flush(ctx.store().database(i));
  ctx.reply.ok();
}

constexpr Command kKeyListingCommands[] = {
    {.name = "keys",
     .arity = 2,
     .flags = kReadOnly | kDangerous,
     .run = keys,
     .syntax = "pattern",
     .summary = "List all the keys that match a pattern."},
    {.name = "scan",
     .arity = -2,
     .flags = kReadOnly,
     .run = scan_keys,
     .syntax = "cursor [MATCH pattern] [COUNT count] [TYPE type]",
     .summary = "List keys, a few at a time."},
    {.name = "randomkey", .arity = 1, .flags = kReadOnly, .run = randomkey, .summary = "Get a key at random."},
};

constexpr Command kDatabaseCommands[] = {
    {.name = "dbsize",
     .arity = 1,
     .flags = kReadOnly | kFast | kKeyspace,
     .run = dbsize,
     .summary = "Count the database's keys."},
    {.name = "swapdb",
     .arity = 3,
     .flags = kWrite | kFast | kKeyspace | kDangerous,
     .run = swapdb,
     .syntax = "index1 index2",
     .summary = "Exchange the contents of two databases."},
    {.name = "flushdb",
     .arity = -1,
     .flags = kWrite | kKeyspace | kDangerous,
     .run = flushdb,
     .syntax = "[ASYNC | SYNC]",
     .summary = "Delete the database's keys."},
    {.name = "flushall",
     .arity = -1,
     .flags = kWrite | kKeyspace | kDangerous,
     .run = flushall,
     .syntax = "[ASYNC | SYNC]",
     .summary = "Delete the keys of every database."},
};

constexpr Command kSelectCommand[] = {
    {.name = "select",
     .arity = 2,
     .flags = kLoading | kStale | kFast,
     .run = select_database,
     .syntax = "index",
     .summary = "Choose the connection's database."},
};

}  // namespace

void add_database_commands(CommandTable& table) {
  table.add(Group::kGeneric, kKeyListingCommands);
  table.add(Group::kServer, kDatabaseCommands);
  table.add(Group::kConnection, kSelectCommand);
}

}  // namespace perigee
