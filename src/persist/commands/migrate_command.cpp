#include <algorithm>

#include "commands/shared/expiry.h"
#include "persist/commands/blocking_connection.h"
#include "persist/commands/commands.h"
#include "persist/persistence.h"
#include "persist/rdb/payload.h"
#include "resp/encode.h"

namespace perigee {
namespace {

constexpr size_t kMigrateKeyPosition = 3;
constexpr size_t kMigrateOptionsPosition = 6;

struct Migration {
  std::string host;
  std::string port;
  Argv keys;
  int64_t db = 0;
  int timeout_ms = 0;
  bool copies = false;
  bool replaces = false;
  Argv credentials;
};

Migration parse_migration(Args args) {
  constexpr int64_t kDefaultTimeoutMs = 1000;
  Migration migration{std::string(args.next()), std::string(args.next()), args.take(1)};
  const auto db = args.next();
  const auto timeout = args.next();
  while (!args.done()) {
    if (args.accept("COPY")) {
      migration.copies = true;
    } else if (args.accept("REPLACE")) {
      migration.replaces = true;
    } else if (args.accept("AUTH")) {
      migration.credentials = args.take(1);
    } else if (args.accept("AUTH2")) {
      migration.credentials = args.take(2);
    } else if (args.accept("KEYS")) {
      if (!migration.keys[0].empty()) {
        fail("ERR When using MIGRATE KEYS option, the key argument must be set to the empty string");
      }
      migration.keys = args.take(args.remaining());
    } else {
      fail(errors::kSyntax);
    }
  }
  const int64_t timeout_ms = to_integer(timeout);
  migration.timeout_ms =
      static_cast<int>(timeout_ms > 0 ? std::min<int64_t>(timeout_ms, INT32_MAX) : kDefaultTimeoutMs);
  migration.db = to_integer(db);
  return migration;
}

std::string target_error(std::string_view line) {
  return concat("ERR Target instance replied with error: ", line.substr(std::min<size_t>(1, line.size())));
}

// Answered before any key is sent, or a refused SELECT would put the keys into database 0.
void greet_target(BlockingConnection& target, const Migration& migration) {
  const auto call = [&target](Argv argv) {
    Buffer request;
    resp::append_command(request, argv);
    target.send(request.view());
    if (const std::string line = target.receive_line(); !line.starts_with('+')) fail(target_error(line));
  };
  if (!migration.credentials.empty()) {
    std::vector<std::string_view> auth{"AUTH"};
    auth.insert(auth.end(), migration.credentials.begin(), migration.credentials.end());
    call(auth);
  }
  call(as_argv({"SELECT", integer_text(migration.db)}));
}

void append_restore(Buffer& request, const Context& ctx, const Entry& entry, bool replaces) {
  const Expiry expiry = entry.expiry();
  const NumberText ttl = integer_text(expiry ? std::max<int64_t>(*expiry - ctx.now_ms(), 1) : 0);
  const Buffer payload = rdb::dump_entry(entry, ctx.owner<Persistence>().settings().compress);
  const std::string_view words[] = {"RESTORE", entry.key(), ttl, payload.view(), "REPLACE"};
  resp::append_command(request, Argv(words).first(replaces ? 5 : 4));
}

// A key is deleted only once the target has confirmed it. Returns the first refusal.
std::optional<std::string> migrate_keys(Context& ctx, BlockingConnection& target, const Migration& migration,
                                        Argv keys) {
  // In rounds, so that neither side's buffers fill up while it is not reading.
  constexpr size_t kMostKeysInRound = 512;
  constexpr size_t kMostBytesInRound = 1 << 20;
  std::optional<std::string> refusal;
  for (Args unsent(keys); !unsent.done();) {
    Buffer request;
    std::vector<std::string_view> sent;
    while (!unsent.done() && sent.size() < kMostKeysInRound && request.size() < kMostBytesInRound) {
      const auto key = unsent.next();
      const Entry* const entry = ctx.db.peek(key);
      if (entry == nullptr) continue;
      append_restore(request, ctx, *entry, migration.replaces);
      sent.push_back(key);
    }
    target.send(request.view());
    for (const auto key : sent) {
      if (const std::string line = target.receive_line(); !line.starts_with('+')) {
        refusal = refusal.value_or(target_error(line));
      } else if (!migration.copies) {
        auto moved = ctx.db.write_key(key);
        delete_key(ctx, moved);
      }
    }
  }
  return refusal;
}

void migrate(Context& ctx, Args args) {
  const Migration migration = parse_migration(args);
  std::vector<std::string_view> keys;
  for (const auto key : migration.keys) {
    if (ctx.db.find(key) != nullptr) keys.push_back(key);
  }
  if (keys.empty()) return ctx.reply.status("NOKEY");
  BlockingConnection target(migration.host, migration.port, migration.timeout_ms);
  greet_target(target, migration);
  const auto refusal = migrate_keys(ctx, target, migration, keys);
  refusal ? ctx.error(*refusal) : ctx.reply.ok();
}

void find_migrate_keys(Argv argv, KeyVisitor visit) {
  for (size_t at = kMigrateOptionsPosition; at < argv.size(); ++at) {
    if (equals_ignoring_case(argv[at], "KEYS") && argv[kMigrateKeyPosition].empty()) {
      while (++at < argv.size()) visit(at, kTakes);
      return;
    }
    at += equals_ignoring_case(argv[at], "AUTH") ? 1 : equals_ignoring_case(argv[at], "AUTH2") ? 2 : 0;
  }
  if (argv.size() > kMigrateKeyPosition) visit(kMigrateKeyPosition, kTakes);
}

constexpr Command kMigrateCommand[] = {
    {.name = "migrate",
     .arity = -6,
     .flags = kWrite | kDangerous,
     .keys = {key_at(kMigrateKeyPosition, kTakes)},
     .run = migrate,
     .syntax =
         "host port key db timeout [COPY] [REPLACE] [AUTH password | AUTH2 username password] [KEYS key [key ...]]",
     .summary = "Move keys to another server, while every client waits.",
     .find_keys = find_migrate_keys},
};

}  // namespace

void add_migrate_command(CommandTable& table, Persistence& owner) {
  table.add(Group::kGeneric, kMigrateCommand, &owner);
}

}  // namespace perigee
