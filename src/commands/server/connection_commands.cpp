// The commands that open, check and close a connection.

#include "base/version.h"
#include "commands/server/server_commands.h"
#include "engine/acl/acl.h"
#include "engine/session.h"

namespace perigee {
namespace {

void ping(Context& ctx, Args args) {
  if (args.remaining() > 1) ctx.fail_arity();
  if (ctx.session.is(Session::kSubscribed) && !ctx.session.reply.resp3())
    return ctx.reply.bulks(as_argv({"pong", args.done() ? "" : args.next()}));
  args.done() ? ctx.reply.status("PONG") : ctx.reply.bulk(args.next());
}

void echo(Context& ctx, Args args) { ctx.reply.bulk(args.next()); }

void authenticate(Context& ctx, std::string_view user, std::string_view password) {
  if (!ctx.engine.acl().log_in(ctx, user, password))
    fail("WRONGPASS invalid username-password pair or user is disabled.");
}

void auth(Context& ctx, Args args) {
  if (args.remaining() > 2) fail(errors::kSyntax);
  if (args.remaining() == 1 && ctx.engine.acl().default_user().takes_any_password()) {
    fail(
        "ERR AUTH <password> called without any password configured for the default user. Are you sure your "
        "configuration is correct?");
  }
  const auto user = args.remaining() == 2 ? args.next() : Acl::kDefaultUser;
  authenticate(ctx, user, args.next());
  ctx.reply.ok();
}

void reply_greeting(Context& ctx) {
  Reply& reply = ctx.reply;
  reply.map(7);
  reply.field("server", "redis");
  reply.field("version", kRedisVersion);
  reply.field("proto", reply.resp3() ? 3 : 2);
  reply.field("id", static_cast<int64_t>(ctx.session.id));
  reply.field("mode", "standalone");
  reply.field("role", ctx.engine.is_replica() ? "replica" : "master");
  reply.bulk("modules");
  reply.array(0);
}

void hello(Context& ctx, Args args) {
  int64_t protocol = ctx.reply.resp3() ? 3 : 2;
  if (!args.done()) protocol = args.next_integer("ERR Protocol version is not an integer or out of range");
  if (protocol != 2 && protocol != 3) fail("NOPROTO unsupported protocol version");

  Argv credentials;
  std::optional<std::string_view> name;
  while (!args.done()) {
    if (args.remaining() > 2 && args.accept("AUTH")) {
      credentials = args.take(2);
    } else if (args.remaining() > 1 && args.accept("SETNAME")) {
      name = checked_client_name(args.next());
    } else {
      fail("ERR Syntax error in HELLO option '", args.next(), "'");
    }
  }
  if (!credentials.empty()) authenticate(ctx, credentials[0], credentials[1]);
  if (ctx.session.is(Session::kUnauthenticated)) {
    fail(
        "NOAUTH HELLO must be called with the client already authenticated, otherwise the HELLO <proto> AUTH <user> "
        "<pass> option can be used to authenticate the client and select the RESP protocol version at the same time");
  }
  if (name) ctx.session.name = *name;
  ctx.reply.set_resp3(protocol == 3);
  reply_greeting(ctx);
}

void quit(Context& ctx, Args /*args*/) {
  ctx.session.set(Session::kClosing, true);
  ctx.reply.ok();
}

void reset_connection(Context& ctx, Args /*args*/) {
  if (ctx.session.role != Session::Role::kClient) fail("ERR can only reset normal client connections");
  ctx.engine.reset(ctx.session);
  ctx.reply.status("RESET");
}

constexpr CommandFlags kHandshakeFlags = kOwnConnection | kFast | kNoAuth | kAllowBusy;

constexpr Command kConnectionCommands[] = {
    {.name = "ping",
     .arity = -1,
     .flags = kFast | kWhileSubscribed,
     .run = ping,
     .syntax = "[message]",
     .summary = "Check that the server answers."},
    {.name = "echo",
     .arity = 2,
     .flags = kAnyTime | kFast,
     .run = echo,
     .syntax = "message",
     .summary = "Get the same string back."},
    {.name = "hello",
     .arity = -1,
     .flags = kHandshakeFlags,
     .run = hello,
     .syntax = "[protover [AUTH username password] [SETNAME name]]",
     .summary = "Choose the protocol, and get facts about the server."},
    {.name = "auth",
     .arity = -2,
     .flags = kHandshakeFlags,
     .run = auth,
     .syntax = "[username] password",
     .summary = "Log in."},
    {.name = "quit",
     .arity = -1,
     .flags = kHandshakeFlags | kNotQueued | kWhileSubscribed,
     .run = quit,
     .summary = "Close the connection."},
    {.name = "reset",
     .arity = 1,
     .flags = kHandshakeFlags | kNotQueued | kWhileSubscribed,
     .run = reset_connection,
     .summary = "Make the connection as it was when it opened."},
};

}  // namespace

void add_connection_commands(CommandTable& table) { table.add(Group::kConnection, kConnectionCommands); }

}  // namespace perigee
