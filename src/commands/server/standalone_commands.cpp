// What clients ask about clusters and modules, answered as by a Redis that has both turned off.

#include "commands/server/server_commands.h"

namespace perigee {
namespace {

void refuse_cluster(Context& ctx, Args /*args*/) { ctx.error("ERR This instance has cluster support disabled"); }

void module_list(Context& ctx, Args /*args*/) { ctx.reply.array(0); }

void refuse_module(Context& ctx, Args /*args*/) {
  ctx.error("ERR MODULE command not allowed. Perigee has no modules.");
}

constexpr std::string_view kNoCluster = "Refused: there is no cluster mode.";
constexpr std::string_view kNoModules = "Refused: there are no modules.";

constexpr Command kClusterClientCommands[] = {
    {.name = "readonly", .arity = 1, .flags = kAnyTime | kFast, .run = refuse_cluster, .summary = kNoCluster},
    {.name = "readwrite", .arity = 1, .flags = kAnyTime | kFast, .run = refuse_cluster, .summary = kNoCluster},
    {.name = "asking", .arity = 1, .flags = kFast, .run = refuse_cluster, .summary = kNoCluster},
};

constexpr Command kStandaloneCommands[] = {
    {.name = "cluster",
     .arity = -2,
     .flags = kAnyTime,
     .run = refuse_cluster,
     .syntax = "subcommand [arg [arg ...]]",
     .summary = kNoCluster},
    {.name = "module", .arity = -2, .summary = "Ask about modules."},
    {.name = "module|list",
     .arity = 2,
     .flags = kAdmin | kNoScript,
     .run = module_list,
     .summary = "List the modules, of which there are none."},
    {.name = "module|load",
     .arity = -3,
     .flags = kAdmin | kNoScript,
     .run = refuse_module,
     .syntax = "path [arg [arg ...]]",
     .summary = kNoModules},
    {.name = "module|loadex",
     .arity = -3,
     .flags = kAdmin | kNoScript,
     .run = refuse_module,
     .syntax = "path [arg [arg ...]]",
     .summary = kNoModules},
    {.name = "module|unload",
     .arity = 3,
     .flags = kAdmin | kNoScript,
     .run = refuse_module,
     .syntax = "name",
     .summary = kNoModules},
};

}  // namespace

void add_standalone_commands(CommandTable& table) {
  table.add(Group::kConnection, kClusterClientCommands);
  table.add(Group::kServer, kStandaloneCommands);
}

}  // namespace perigee
