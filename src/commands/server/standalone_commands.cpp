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

constexpr Command cluster_row(std::string_view name, int arity, CommandFlags flags = kAdmin) {
  return {.name = name, .arity = arity, .flags = flags | kAnyTime, .run = refuse_cluster, .summary = kNoCluster};
}

// They have rows so that ACL rules can name them.
constexpr Command kClusterCommands[] = {
    cluster_row("cluster", -2, 0),
    cluster_row("cluster|addslots", -3),
    cluster_row("cluster|addslotsrange", -4),
    cluster_row("cluster|bumpepoch", 2),
    cluster_row("cluster|count-failure-reports", 3),
    cluster_row("cluster|countkeysinslot", 3, 0),
    cluster_row("cluster|delslots", -3),
    cluster_row("cluster|delslotsrange", -4),
    cluster_row("cluster|failover", -2),
    cluster_row("cluster|flushslots", 2),
    cluster_row("cluster|forget", 3),
    cluster_row("cluster|getkeysinslot", 4, 0),
    cluster_row("cluster|info", 2, 0),
    cluster_row("cluster|keyslot", 3, 0),
    cluster_row("cluster|links", 2, 0),
    cluster_row("cluster|meet", -4),
    cluster_row("cluster|myid", 2, 0),
    cluster_row("cluster|myshardid", 2, 0),
    cluster_row("cluster|nodes", 2, 0),
    cluster_row("cluster|replicas", 3),
    cluster_row("cluster|replicate", 3),
    cluster_row("cluster|reset", -2, kAdmin | kNoScript),
    cluster_row("cluster|saveconfig", 2),
    cluster_row("cluster|set-config-epoch", 3),
    cluster_row("cluster|setslot", -4),
    cluster_row("cluster|shards", 2, 0),
    cluster_row("cluster|slaves", 3),
    cluster_row("cluster|slots", 2, 0),
};

constexpr Command kModuleCommands[] = {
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
  table.add(Group::kServer, kClusterCommands);
  table.add(Group::kServer, kModuleCommands);
}

}  // namespace perigee
