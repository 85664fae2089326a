// Which server is the primary: REPLICAOF, ROLE and FAILOVER.

#include "replication/replication.h"

namespace perigee::replication {
namespace {

void replicaof(Context& ctx, Args args) {
  auto& replication = ctx.owner<Replication>();
  if (replication.failover().is_running()) fail("ERR REPLICAOF not allowed while failing over.");
  if (ctx.session.role != Session::Role::kClient) fail("ERR Command is not valid when client is a replica.");
  const std::string_view host = args.next();
  const auto wanted = parse_primary(host, args.next());
  const bool is_halted = replication.link() != nullptr && replication.link()->is_halted();
  if (wanted == replication.node().settings.primary && !is_halted)
    return ctx.reply.status(wanted ? "OK Already connected to specified master" : "OK");
  wanted ? replication.follow(*wanted) : replication.promote();
  ctx.reply.ok();
}

std::string_view link_state(const PrimaryLink* link) {
  constexpr std::string_view kPhases[] = {"connecting", "handshake", "sync", "sync", "sync", "connected"};
  if (link == nullptr || link->connection() == nullptr) return "connect";
  return kPhases[static_cast<size_t>(link->connection()->phase())];
}

bool is_online(const Replica& replica) { return replica.phase() == Replica::Phase::kOnline; }

void role(Context& ctx, Args /*args*/) {
  auto& replication = ctx.owner<Replication>();
  Node& node = replication.node();
  Reply& reply = ctx.reply;
  node.collect();
  if (const auto& primary = node.settings.primary) {
    reply.array(5);
    reply.bulk("slave");
    reply.bulk(primary->host);
    reply.integer(primary->port);
    reply.bulk(link_state(replication.link()));
    return reply.integer(replication.is_link_up() ? node.history.offset() : -1);
  }
  reply.array(3);
  reply.bulk("master");
  reply.integer(node.history.offset());
  reply.array(static_cast<size_t>(replication.replicas().count(is_online)));
  for (const Replica& replica : replication.replicas().all()) {
    if (!is_online(replica)) continue;
    reply.array(3);
    reply.bulk(replica.introduction().address.host);
    reply.bulk_integer(replica.introduction().address.port);
    reply.bulk_integer(std::max<Offset>(replica.applied, 0));
  }
}

Failover::Plan parse_failover_plan(Args args) {
  Failover::Plan plan;
  while (!args.done()) {
    if (!plan.deadline_ms && args.remaining() > 1 && args.accept("TIMEOUT")) {
      const int64_t timeout_ms = args.next_integer();
      if (timeout_ms <= 0) fail("ERR FAILOVER timeout must be greater than 0");
      plan.deadline_ms = checked_add(monotonic_ms(), timeout_ms).value_or(INT64_MAX);
    } else if (!plan.target && args.remaining() > 2 && args.accept("TO")) {
      const std::string host(args.next());
      plan.target = Address{host, static_cast<int>(std::clamp<int64_t>(args.next_integer(), -1, INT32_MAX))};
    } else if (!plan.is_forced && args.accept("FORCE")) {
      plan.is_forced = true;
    } else {
      fail(errors::kSyntax);
    }
  }
  return plan;
}

void require_online_replica(const ReplicaSet& replicas, const Address& target) {
  const auto is_target = [&](const Replica& replica) { return replica.introduction().address == target; };
  if (replicas.count(is_target) == 0) fail("ERR FAILOVER target HOST and PORT is not a replica.");
  if (replicas.count([&](const Replica& replica) { return is_target(replica) && is_online(replica); }) == 0)
    fail("ERR FAILOVER target replica is not online.");
}

void failover(Context& ctx, Args args) {
  auto& replication = ctx.owner<Replication>();
  if (args.remaining() == 1 && args.accept("ABORT")) {
    if (!replication.failover().is_running()) fail("ERR No failover in progress.");
    replication.failover().abort("a client sent FAILOVER ABORT");
    return ctx.reply.ok();
  }
  Failover::Plan plan = parse_failover_plan(args);
  if (replication.failover().is_running()) fail("ERR FAILOVER already in progress.");
  if (ctx.engine.is_replica()) fail("ERR FAILOVER is not valid when server is a replica.");
  if (replication.replicas().empty()) fail("ERR FAILOVER requires connected replicas.");
  if (plan.is_forced && (!plan.deadline_ms || !plan.target))
    fail("ERR FAILOVER with force option requires both a timeout and target HOST and IP.");
  if (plan.target) require_online_replica(replication.replicas(), *plan.target);
  replication.failover().begin(std::move(plan));
  ctx.reply.ok();
}

constexpr CommandFlags kChangesRole = kAdmin | kNoScript | kStale;

constexpr Command kRoleCommands[] = {
    {.name = "replicaof",
     .arity = 3,
     .flags = kChangesRole,
     .run = replicaof,
     .syntax = "<host port | NO ONE>",
     .summary = "Follow a primary, or become one."},
    {.name = "slaveof",
     .arity = 3,
     .flags = kChangesRole,
     .run = replicaof,
     .syntax = "<host port | NO ONE>",
     .summary = "An older name of REPLICAOF."},
    {.name = "role",
     .arity = 1,
     .flags = kNoScript | kLoading | kStale | kFast | kDangerous,
     .run = role,
     .summary = "Tell whether this is a primary or a replica, and how far the stream has come."},
    {.name = "failover",
     .arity = -1,
     .flags = kChangesRole,
     .run = failover,
     .syntax = "[TO host port [FORCE]] [ABORT] [TIMEOUT milliseconds]",
     .summary = "Change places with a replica, losing no write."},
};

}  // namespace

void add_role_commands(CommandTable& table, Replication& owner) { table.add(Group::kServer, kRoleCommands, &owner); }

}  // namespace perigee::replication
