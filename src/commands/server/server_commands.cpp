#include "commands/server/server_commands.h"

#include "commands/families.h"
#include "engine/session.h"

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
    if (request.save != true && args.accept("NOSAVE")) {
      request.save = false;
    } else if (request.save != false && args.accept("SAVE")) {
      request.save = true;
    } else if (args.accept("NOW")) {
      request.now = true;
    } else if (args.accept("FORCE")) {
      request.force = true;
    } else if (args.accept("ABORT")) {
      abort = true;
    } else {
      fail(errors::kSyntax);
    }
  }
  // No command runs between the start of a shutdown and its end, so there is never one to call off.
  if (abort) fail(request.save || request.now || request.force ? errors::kSyntax : "ERR No shutdown in progress.");
  ctx.engine.log.warning("A client asked for a shutdown");
  if (!ctx.engine.shut_down(request)) fail("ERR Errors trying to SHUTDOWN. Check logs.");
}

constexpr Command kServerCommands[] = {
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
  for (const auto add : {add_connection_commands, add_client_commands, add_client_list_commands,
                         add_client_tracking_commands, add_config_commands, add_pubsub_commands, add_info_command}) {
    add(engine.commands);
  }
  add_info_sections(engine);
}

}  // namespace perigee
