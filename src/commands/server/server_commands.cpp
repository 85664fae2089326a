#include "commands/families.h"
#include "engine/context.h"
#include "engine/engine.h"

namespace perigee {
namespace {

void ping(Context& ctx, Args args) { args.done() ? ctx.reply.status("PONG") : ctx.reply.bulk(args.next()); }

constexpr Command kConnectionCommands[] = {
    {.name = "ping",
     .arity = -1,
     .flags = kFast | kWhileSubscribed,
     .run = ping,
     .syntax = "[message]",
     .summary = "Check that the server answers."},
};

}  // namespace

void add_server_commands(Engine& engine) { engine.commands.add(Group::kConnection, kConnectionCommands); }

}  // namespace perigee
