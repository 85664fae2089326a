// The commands that give a key a whole new string, or take it away.

#include "commands/shared/expiry.h"
#include "commands/string/set_options.h"
#include "commands/string/string_commands.h"
#include "store/string_writer.h"

namespace perigee {
namespace {

enum class Fed : bool { kAsSent, kAsSet };

void store_string(Context& ctx, KeyWriter& target, std::string_view value, Expiry expiry, bool is_new_expiry,
                  Fed fed = Fed::kAsSet) {
  if (is_new_expiry && ctx.is_past(*expiry)) return expire_key(ctx, target, *expiry);
  target.assign_string(value, expiry);
  const bool tells_expiry_first = is_new_expiry && ctx.command.name == "msetex";
  if (tells_expiry_first) target.notify(EventClass::kGeneric, "expire");
  target.notify(EventClass::kString, "set");
  if (is_new_expiry && !tells_expiry_first) target.notify(EventClass::kGeneric, "expire");
  if (!ctx.is_fed() || fed == Fed::kAsSent) return;
  // The feed gets no conditions, no relative time, and nothing that an older replica would not know.
  if (expiry) return ctx.propagate({"SET", target.key(), value, "PXAT", integer_text(*expiry)});
  ctx.propagate({"SET", target.key(), value});
}

bool may_set(const KeyWriter& target, const SetOptions& options) {
  if (target.exists() ? options.only_if_absent : options.only_if_present) return false;
  if (!options.condition) return true;
  if (!target.exists()) return !options.condition->wants_equal;
  return options.condition->holds_for(Database::expect_type(target.entry(), ValueType::kString)->string());
}

// Replies only for the GET option.
bool set_with(Context& ctx, std::string_view key, std::string_view value, const SetOptions& options) {
  const Expiry deadline = options.deadline(ctx);
  if (options.returns_old) ctx.reply.bulk_or_null(ctx.db.read_string(key));
  auto target = ctx.db.write_key(key);
  if (!may_set(target, options)) return false;
  store_string(ctx, target, value, options.keeps_expiry ? target.expiry() : deadline, deadline.has_value());
  return true;
}

void set(Context& ctx, Args args) {
  const auto key = args.next();
  const auto value = args.next();
  const SetOptions options = args.done() ? SetOptions() : SetOptions(args, SetOptions::Dialect::kSet);
  const bool stored = set_with(ctx, key, value, options);
  if (!options.returns_old) stored ? ctx.reply.ok() : ctx.reply.null();
}

void find_set_keys(Argv argv, KeyVisitor visit) {
  KeyAccess access = kOverwrites;
  for (size_t i = 3; i < argv.size(); ++i) {
    if (equals_ignoring_case(argv[i], "GET") || equals_ignoring_case(argv[i].substr(0, 2), "IF"))
      access = kReadsUpdates;
  }
  if (argv.size() > 1) visit(1, access);
}

void setnx(Context& ctx, Args args) {
  SetOptions options;
  options.only_if_absent = true;
  const auto key = args.next();
  ctx.reply.integer(set_with(ctx, key, args.next(), options) ? 1 : 0);
}

template <TimeUnit kUnit>
void setex(Context& ctx, Args args) {
  const auto key = args.next();
  SetOptions options;
  options.unit = kUnit;
  options.time = args.next();
  set_with(ctx, key, args.next(), options);
  ctx.reply.ok();
}

void getset(Context& ctx, Args args) {
  SetOptions options;
  options.returns_old = true;
  const auto key = args.next();
  set_with(ctx, key, args.next(), options);
}

// All the pairs or none.
bool set_pairs(Context& ctx, Argv pairs, const SetOptions& options, Fed fed) {
  if (pairs.size() % 2 != 0) ctx.fail_arity();
  const Expiry deadline = options.deadline(ctx);
  if (options.only_if_absent || options.only_if_present) {
    for (size_t i = 0; i < pairs.size(); i += 2) {
      if ((ctx.db.peek(pairs[i]) != nullptr) == options.only_if_absent) return false;
    }
  }
  for (size_t i = 0; i < pairs.size(); i += 2) {
    auto target = ctx.db.write_key(pairs[i]);
    store_string(ctx, target, pairs[i + 1], options.keeps_expiry ? target.expiry() : deadline, deadline.has_value(),
                 fed);
  }
  return true;
}

void mset(Context& ctx, Args args) {
  set_pairs(ctx, args.rest(), {}, Fed::kAsSent);
  ctx.reply.ok();
}

void msetnx(Context& ctx, Args args) {
  SetOptions options;
  options.only_if_absent = true;
  ctx.reply.integer(set_pairs(ctx, args.rest(), options, Fed::kAsSent) ? 1 : 0);
}

void msetex(Context& ctx, Args args) {
  const auto count = static_cast<size_t>(args.next_integer_in(1, INT32_MAX, "ERR invalid numkeys value"));
  if (count * 2 > args.remaining()) fail("ERR wrong number of key-value pairs");
  const Argv pairs = args.take(count * 2);
  ctx.reply.integer(set_pairs(ctx, pairs, SetOptions(args, SetOptions::Dialect::kMSetEx), Fed::kAsSet) ? 1 : 0);
}

void getex(Context& ctx, Args args) {
  const auto key = args.next();
  const SetOptions options(args, SetOptions::Dialect::kGetEx);
  const auto value = ctx.db.read_string(key);
  if (!value) return ctx.reply.null();
  const Expiry deadline = options.deadline(ctx);
  ctx.reply.bulk(*value);
  auto target = ctx.db.write_key(key);
  if (deadline) expire_key(ctx, target, *deadline);
  if (options.persists) persist_key(ctx, target);
}

void getdel(Context& ctx, Args args) {
  const auto key = args.next();
  ctx.reply.bulk_or_null(ctx.db.read_string(key));
  auto target = ctx.db.write_key(key);
  delete_key(ctx, target);
}

void delex(Context& ctx, Args args) {
  auto target = ctx.db.write_key(args.next());
  if (!args.done() && args.remaining() != 2) ctx.fail_arity();
  if (target.exists() && !args.done()) {
    if (target.entry()->type() != ValueType::kString)
      fail("ERR Key should be of string type if conditions are specified");
    const auto condition = ValueCondition::accept(args);
    if (!condition) fail("ERR Invalid condition. Use IFEQ, IFNE, IFDEQ, or IFDNE");
    if (!condition->holds_for(target.entry()->string())) return ctx.reply.integer(0);
  }
  ctx.reply.integer(delete_key(ctx, target) ? 1 : 0);
}

// A condition tells the caller about the value, so it needs the right to read.
void find_delex_keys(Argv argv, KeyVisitor visit) {
  if (argv.size() > 1) visit(1, argv.size() > 2 ? kTakes : kRemoves);
}

constexpr Command kStringAssignmentCommands[] = {
    {.name = "set",
     .arity = -3,
     .flags = kWrite | kDenyOom,
     .keys = {key_at(1, kReadsUpdates)},
     .run = set,
     .syntax = "key value [NX | XX | IFEQ value | IFNE value | IFDEQ digest | IFDNE digest] [GET] "
               "[EX seconds | PX milliseconds | EXAT unix-seconds | PXAT unix-milliseconds | KEEPTTL]",
     .summary = "Set a key to a string, whatever it held.",
     .find_keys = find_set_keys},
    {.name = "setnx",
     .arity = 3,
     .flags = kWrite | kDenyOom | kFast,
     .keys = {key_at(1, kCreates)},
     .run = setnx,
     .syntax = "key value",
     .summary = "Set a key that does not exist."},
    {.name = "setex",
     .arity = 4,
     .flags = kWrite | kDenyOom,
     .keys = {key_at(1, kOverwrites)},
     .run = setex<kInSeconds>,
     .syntax = "key seconds value",
     .summary = "Set a key, with a time to live in seconds."},
    {.name = "psetex",
     .arity = 4,
     .flags = kWrite | kDenyOom,
     .keys = {key_at(1, kOverwrites)},
     .run = setex<kInMilliseconds>,
     .syntax = "key milliseconds value",
     .summary = "Set a key, with a time to live in milliseconds."},
    {.name = "getset",
     .arity = 3,
     .flags = kWrite | kDenyOom | kFast,
     .keys = {key_at(1, kReadsUpdates)},
     .run = getset,
     .syntax = "key value",
     .summary = "Set a key and return its old string."},
    {.name = "mset",
     .arity = -3,
     .flags = kWrite | kDenyOom,
     .keys = {keys_from(1, kOverwrites, -1, 2)},
     .run = mset,
     .syntax = "key value [key value ...]",
     .summary = "Set several keys."},
    {.name = "msetnx",
     .arity = -3,
     .flags = kWrite | kDenyOom,
     .keys = {keys_from(1, kCreates, -1, 2)},
     .run = msetnx,
     .syntax = "key value [key value ...]",
     .summary = "Set several keys, if none of them exists."},
    {.name = "msetex",
     .arity = -4,
     .flags = kWrite | kDenyOom,
     .keys = {counted_keys(1, kOverwrites, 2)},
     .run = msetex,
     .syntax = "numkeys key value [key value ...] [NX | XX] "
               "[EX seconds | PX milliseconds | EXAT unix-seconds | PXAT unix-milliseconds | KEEPTTL]",
     .summary = "Set several keys, with one expiry."},
    {.name = "getex",
     .arity = -2,
     .flags = kWrite | kFast,
     .keys = {key_at(1, kReadsUpdates)},
     .run = getex,
     .syntax = "key [EX seconds | PX milliseconds | EXAT unix-seconds | PXAT unix-milliseconds | PERSIST]",
     .summary = "Get a string and change its expiry."},
    {.name = "getdel",
     .arity = 2,
     .flags = kWrite | kFast,
     .keys = {key_at(1, kTakes)},
     .run = getdel,
     .syntax = "key",
     .summary = "Get a string and delete its key."},
    {.name = "delex",
     .arity = -2,
     .flags = kWrite | kFast,
     .keys = {key_at(1, kDeletes)},
     .run = delex,
     .syntax = "key [IFEQ value | IFNE value | IFDEQ digest | IFDNE digest]",
     .summary = "Delete a key if its string meets a condition.",
     .find_keys = find_delex_keys},
};

}  // namespace

void add_string_assignment_commands(CommandTable& table) { table.add(Group::kString, kStringAssignmentCommands); }

}  // namespace perigee
