// The subcommands of CLIENT that set up a connection, or hold back and release others.

#include <algorithm>

#include "commands/server/server_commands.h"
#include "commands/shared/arguments.h"
#include "engine/blocking.h"
#include "engine/session.h"

namespace perigee {
namespace {

std::string_view checked_client_field(std::string_view text, std::string_view subject) {
  if (!std::all_of(text.begin(), text.end(), [](char c) { return c >= '!' && c <= '~'; }))
    fail("ERR ", subject, " cannot contain spaces, newlines or special characters.");
  return text;
}

void client_id(Context& ctx, Args /*args*/) { ctx.reply.integer(static_cast<int64_t>(ctx.session.id)); }

void client_getname(Context& ctx, Args /*args*/) {
  ctx.session.name.empty() ? ctx.reply.null() : ctx.reply.bulk(ctx.session.name);
}

void client_setname(Context& ctx, Args args) {
  ctx.session.name = checked_client_name(args.next());
  ctx.reply.ok();
}

void client_setinfo(Context& ctx, Args args) {
  const auto attribute = args.next();
  const bool is_name = equals_ignoring_case(attribute, "LIB-NAME");
  if (!is_name && !equals_ignoring_case(attribute, "LIB-VER")) fail("ERR Unrecognized option '", attribute, "'");
  (is_name ? ctx.session.library_name : ctx.session.library_version) = checked_client_field(args.next(), attribute);
  ctx.reply.ok();
}

// The executor drops the reply when the new mode calls for that.
void client_reply(Context& ctx, Args args) {
  using enum Session::ReplyMode;
  Session::ReplyMode& mode = ctx.session.reply_mode;
  if (args.accept("ON")) {
    mode = kOn;
  } else if (args.accept("OFF")) {
    mode = kOff;
  } else if (args.accept("SKIP")) {
    mode = mode == kOff ? kOff : kSkipNext;
  }
  args.expect_done();
  ctx.reply.ok();
}

template <uint32_t kBit>
void client_switch(Context& ctx, Args args) {
  const bool on = args.accept("ON");
  if (!on && !args.accept("OFF")) fail(errors::kSyntax);
  ctx.session.set(kBit, on);
  ctx.reply.ok();
}

void client_pause(Context& ctx, Args args) {
  if (args.remaining() > 2) fail_subcommand_syntax(ctx);
  const auto timeout = args.next();
  const bool writes_only = args.accept("WRITE");
  if (!args.done() && !args.accept("ALL")) fail("ERR CLIENT PAUSE mode must be WRITE or ALL");
  const auto until_ms = checked_add(monotonic_ms(), parse_timeout_milliseconds(ctx, timeout));
  ctx.engine.pause(Engine::PauseCause::kClient, writes_only, until_ms.value_or(INT64_MAX));
  ctx.reply.ok();
}

void client_unpause(Context& ctx, Args /*args*/) {
  ctx.engine.unpause(Engine::PauseCause::kClient);
  ctx.reply.ok();
}

void client_unblock(Context& ctx, Args args) {
  if (args.remaining() > 2) fail_subcommand_syntax(ctx);
  const auto id = args.next();
  const bool with_error = args.accept("ERROR");
  if (!args.done() && !args.accept("TIMEOUT")) fail("ERR CLIENT UNBLOCK reason should be TIMEOUT or ERROR");
  Blocking& blocking = ctx.engine.blocking();
  Session* const target = ctx.engine.find_session(static_cast<uint64_t>(to_integer(id)));
  if (target == nullptr || blocking.reason_of(*target).value_or(Wait::Reason::kPause) == Wait::Reason::kPause)
    return ctx.reply.integer(0);
  with_error ? blocking.fail(*target, "UNBLOCKED client unblocked via CLIENT UNBLOCK") : blocking.time_out(*target);
  ctx.reply.integer(1);
}

constexpr Command kClientCommands[] = {
    {.name = "client", .arity = -2, .summary = "Inspect and control connections."},
    {.name = "client|id", .arity = 2, .flags = kOwnConnection, .run = client_id, .summary = "Get the connection's id."},
    {.name = "client|getname",
     .arity = 2,
     .flags = kOwnConnection,
     .run = client_getname,
     .summary = "Get the connection's name."},
    {.name = "client|setname",
     .arity = 3,
     .flags = kOwnConnection,
     .run = client_setname,
     .syntax = "name",
     .summary = "Name the connection."},
    {.name = "client|setinfo",
     .arity = 4,
     .flags = kOwnConnection,
     .run = client_setinfo,
     .syntax = "<LIB-NAME name | LIB-VER version>",
     .summary = "Say which client library the connection belongs to."},
    {.name = "client|reply",
     .arity = 3,
     .flags = kOwnConnection,
     .run = client_reply,
     .syntax = "<ON | OFF | SKIP>",
     .summary = "Turn replies on or off, or skip the next one."},
    {.name = "client|no-evict",
     .arity = 3,
     .flags = kOperatorOnly,
     .run = client_switch<Session::kNoEvict>,
     .syntax = "<ON | OFF>",
     .summary = "Exempt the connection from maxmemory-clients."},
    {.name = "client|no-touch",
     .arity = 3,
     .flags = kOwnConnection,
     .run = client_switch<Session::kNoTouch>,
     .syntax = "<ON | OFF>",
     .summary = "Keep the connection's commands from counting as uses of a key."},
    {.name = "client|pause",
     .arity = -3,
     .flags = kOperatorOnly,
     .run = client_pause,
     .syntax = "milliseconds [WRITE | ALL]",
     .summary = "Hold back clients' commands, or only their writes, for a time."},
    {.name = "client|unpause",
     .arity = 2,
     .flags = kOperatorOnly,
     .run = client_unpause,
     .summary = "End a pause early."},
    {.name = "client|unblock",
     .arity = -3,
     .flags = kOperatorOnly,
     .run = client_unblock,
     .syntax = "client-id [TIMEOUT | ERROR]",
     .summary = "End another client's blocking command."},
};

}  // namespace

std::string_view checked_client_name(std::string_view name) { return checked_client_field(name, "Client names"); }

void add_client_commands(CommandTable& table) { table.add(Group::kConnection, kClientCommands); }

}  // namespace perigee
