#include "commands/server/server_commands.h"

#include "base/version.h"
#include "commands/families.h"
#include "engine/monitors.h"
#include "engine/session.h"
#include "engine/shutdown_options.h"

namespace perigee {
namespace {

void server_time(Context& ctx, Args /*args*/) {
  const int64_t now = ctx.engine.clock.now_us();
  ctx.reply.array(2);
  ctx.reply.bulk_integer(now / 1'000'000);
  ctx.reply.bulk_integer(now % 1'000'000);
}

void shut_down_server(Context& ctx, Args args) {
  ShutdownRequest request;
  bool abort = false;
  while (!args.done()) {
    if (args.accept("ABORT")) {
      abort = true;
    } else if (!add_shutdown_option(request, args.next())) {
      fail(errors::kSyntax);
    }
  }
  // No command runs between the start of a shutdown and its end, so there is never one to call off.
  if (abort) fail(request.save || request.now || request.force ? errors::kSyntax : "ERR No shutdown in progress.");
  ctx.engine.log.warning("A client asked for a shutdown");
  if (!ctx.engine.shut_down(request)) fail("ERR Errors trying to SHUTDOWN. Check logs.");
}

void monitor(Context& ctx, Args /*args*/) {
  if (ctx.origin != Origin::kClient) fail("ERR MONITOR isn't allowed for DENY BLOCKING client");
  if (ctx.session.is(Session::kMonitoring) || ctx.session.role != Session::Role::kClient) return;
  ctx.engine.monitors().add(ctx.session);
  ctx.reply.ok();
}

void lolwut(Context& ctx, Args args) {
  if (args.remaining() > 1 && args.accept("VERSION")) args.next_integer();
  constexpr std::string_view kOrbit =
      "        . - ~ ~ ~ ~ - .\n"
      "     '                   '\n"
      "    o  (O)                :\n"
      "     .                   .\n"
      "        ' - . . . . - '\n";
  ctx.reply.text(concat(kOrbit, "\nPerigee ", perigee_version(), ", Redis ver. ", kRedisVersion, "\n"));
}

constexpr Command kServerCommands[] = {
    {.name = "monitor",
     .arity = 1,
     .flags = kOperatorOnly,
     .run = monitor,
     .summary = "Receive every command that the server runs."},
    {.name = "lolwut",
     .arity = -1,
     .flags = kReadOnly | kFast,
     .run = lolwut,
     .syntax = "[VERSION version]",
     .summary = "Get a picture and the server's version."},
    {.name = "time",
     .arity = 1,
     .flags = kAnyTime | kFast,
     .run = server_time,
     .summary = "Get the server's time, in seconds and microseconds."},
    {.name = "shutdown",
     .arity = -1,
     .flags = kOperatorOnly | kNoMulti | kAllowBusy,
     .run = shut_down_server,
     .syntax = "[NOSAVE | SAVE] [NOW] [FORCE] [ABORT]",
     .summary = "Save the data and stop the server."},
};

}  // namespace

void fail_subcommand_syntax(const Context& ctx) {
  fail("ERR unknown subcommand or wrong number of arguments for '", ctx.argv[1], "'. Try ", to_upper(ctx.argv[0]),
       " HELP.");
}

void add_server_commands(Engine& engine) {
  engine.commands.add(Group::kServer, kServerCommands);
  for (const auto add :
       {add_connection_commands, add_client_commands, add_client_list_commands, add_client_tracking_commands,
        add_config_commands, add_pubsub_commands, add_acl_commands, add_command_commands, add_latency_commands,
        add_memory_commands, add_standalone_commands, add_info_command}) {
    add(engine.commands);
  }
  add_info_sections(engine);
}

}  // namespace perigee
