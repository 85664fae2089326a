// Single values and function libraries, in the snapshot's encoding.

#include "commands/shared/arguments.h"
#include "commands/shared/expiry.h"
#include "engine/script_catalog.h"
#include "persist/commands/commands.h"
#include "persist/persistence.h"
#include "persist/rdb/payload.h"

namespace perigee {
namespace {

bool compresses_dumps(const Context& ctx) { return ctx.owner<Persistence>().settings().compress; }

rdb::Payload verified_payload(std::string_view bytes) {
  const auto payload = rdb::Payload::verify(bytes);
  if (!payload) fail("ERR DUMP payload version or checksum are wrong");
  return *payload;
}

void dump_key(Context& ctx, Args args) {
  const Entry* const entry = ctx.db.find(args.next());
  entry != nullptr ? ctx.reply.bulk(rdb::dump_entry(*entry, compresses_dumps(ctx)).view()) : ctx.reply.null();
}

struct RestoreOptions {
  bool replaces = false;
  TimeUnit unit = kInMilliseconds;
  std::optional<int64_t> idle_seconds;
  std::optional<int64_t> frequency;
};

RestoreOptions parse_restore_options(Args args) {
  RestoreOptions options;
  while (!args.done()) {
    if (args.accept("REPLACE")) {
      options.replaces = true;
    } else if (args.accept("ABSTTL")) {
      options.unit = kAtMilliseconds;
    } else if (!options.frequency && args.accept("IDLETIME")) {
      options.idle_seconds = args.next_integer();
      if (options.idle_seconds < 0) fail("ERR Invalid IDLETIME value, must be >= 0");
    } else if (!options.idle_seconds && args.accept("FREQ")) {
      options.frequency = args.next_integer();
      if (options.frequency < 0 || options.frequency > 255) fail("ERR Invalid FREQ value, must be >= 0 and <= 255");
    } else {
      fail(errors::kSyntax);
    }
  }
  return options;
}

OwnedEntry decode_restored(const Context& ctx, std::string_view key, std::string_view bytes, Expiry expiry) {
  try {
    return verified_payload(bytes).to_entry(key, expiry, ctx.random());
  } catch (const rdb::FormatError&) {
    fail("ERR Bad data format");
  }
}

void apply_restored_access(const AccessTracker& access, Entry& entry, const RestoreOptions& options) {
  if (access.counts_frequency) {
    if (options.frequency) access.set_frequency(entry, static_cast<uint8_t>(*options.frequency));
  } else if (options.idle_seconds) {
    access.set_idle_seconds(entry, *options.idle_seconds);
  }
}

void restore_key(Context& ctx, Args args) {
  const auto key = args.next();
  const auto ttl_text = args.next();
  const auto bytes = args.next();
  const RestoreOptions options = parse_restore_options(args);
  auto target = ctx.db.write_key(key);
  if (target.exists() && !options.replaces) fail("BUSYKEY Target key name already exists.");
  const int64_t ttl = to_integer(ttl_text);
  if (ttl < 0) fail("ERR Invalid TTL value, must be >= 0");
  const Expiry expiry = ttl != 0 ? Expiry(to_deadline(ctx, ttl, options.unit)) : std::nullopt;
  OwnedEntry entry = decode_restored(ctx, key, bytes, expiry);

  if (expiry && ctx.is_past(*expiry)) {
    delete_key(ctx, target);
    return ctx.reply.ok();
  }
  Entry& restored = *entry;
  target.erase();
  target.assign(std::move(entry));
  apply_restored_access(ctx.store().access, restored, options);
  target.notify(EventClass::kGeneric, "restore");
  if (expiry && !options.unit.is_absolute && ctx.is_fed()) {
    const NumberText deadline = integer_text(*expiry);
    std::vector<std::string_view> effect(ctx.argv.begin(), ctx.argv.end());
    effect[2] = deadline;
    effect.emplace_back("ABSTTL");
    ctx.propagate(effect);
  }
  ctx.reply.ok();
}

void dump_functions(Context& ctx, Args /*args*/) {
  ctx.reply.bulk(rdb::dump_libraries(ctx.engine.scripts->libraries(), compresses_dumps(ctx)).view());
}

ScriptCatalog::Policy parse_restore_policy(Args args) {
  using enum ScriptCatalog::Policy;
  if (args.done() || args.accept("APPEND")) return kAppend;
  if (args.accept("REPLACE")) return kReplace;
  if (args.accept("FLUSH")) return kFlush;
  fail("ERR Wrong restore policy given, value should be either FLUSH, APPEND or REPLACE.");
}

void restore_functions(Context& ctx, Args args) {
  if (args.remaining() > 2) {
    fail("ERR unknown subcommand or wrong number of arguments for '", ctx.argv[1], "'. Try FUNCTION HELP.");
  }
  const auto bytes = args.next();
  const auto policy = parse_restore_policy(args);
  try {
    ctx.engine.scripts->restore_libraries(verified_payload(bytes).to_libraries(), policy);
  } catch (const rdb::FormatError& error) {
    fail("ERR ", error.what());
  }
  ++ctx.store().changes;
  ctx.reply.ok();
}

constexpr Command kDumpCommands[] = {
    {.name = "dump",
     .arity = 2,
     .flags = kReadOnly,
     .keys = {key_at(1, kReads)},
     .run = dump_key,
     .syntax = "key",
     .summary = "Get a key's value in the form that RESTORE takes."},
    {.name = "restore",
     .arity = -4,
     .flags = kWrite | kDenyOom | kDangerous,
     .keys = {key_at(1, kOverwrites)},
     .run = restore_key,
     .syntax = "key ttl payload [REPLACE] [ABSTTL] [IDLETIME seconds | FREQ frequency]",
     .summary = "Create a key from the output of DUMP, whether Perigee's, Redis's or Valkey's."},
};

constexpr Command kFunctionDumpCommands[] = {
    {.name = "function|dump",
     .arity = 2,
     .flags = kNoScript,
     .run = dump_functions,
     .summary = "Get every library in the form that FUNCTION RESTORE takes."},
    {.name = "function|restore",
     .arity = -3,
     .flags = kWrite | kDenyOom | kNoScript,
     .run = restore_functions,
     .syntax = "payload [FLUSH | APPEND | REPLACE]",
     .summary = "Load the libraries in the output of FUNCTION DUMP: all of them, or none."},
};

}  // namespace

void add_dump_commands(CommandTable& table, Persistence& owner) {
  table.add(Group::kGeneric, kDumpCommands, &owner);
  if (table.find("function") != nullptr) table.add(Group::kScripting, kFunctionDumpCommands, &owner);
}

}  // namespace perigee
