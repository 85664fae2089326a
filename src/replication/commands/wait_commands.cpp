// WAIT and WAITAOF. A client that has to wait is run again at each acknowledgement, and at each sync of the log.

#include "commands/shared/arguments.h"
#include "replication/replication.h"

namespace perigee::replication {
namespace {

// How many replicas have come as far as this client's last write, by one of their two offsets.
int64_t count_replicas_with_writes(const Context& ctx, Offset Replica::*reached) {
  auto& replication = ctx.owner<Replication>();
  const Offset wanted = replication.node().offset_after(ctx.session);
  return replication.replicas().count([&](const Replica& replica) { return replica.*reached >= wanted; });
}

int64_t count_logs_with_writes(const Context& ctx) {
  const LogWriter& log = ctx.owner<Replication>().node().persistence.log();
  return log.state() == LogWriter::State::kLive && log.synced_position() >= ctx.session.log_position ? 1 : 0;
}

void reply_unless_waiting(Context& ctx, Args args, bool is_satisfied, int64_t timeout_ms, Handler reply) {
  if (is_satisfied || !ctx.block({.reason = Wait::Reason::kReplication, .timeout_ms = timeout_ms, .on_timeout = reply}))
    return reply(ctx, args);
  auto& replication = ctx.owner<Replication>();
  if (!ctx.resumed && !replication.failover().is_running()) replication.ask_for_acknowledgements();
}

void reply_to_wait(Context& ctx, Args /*args*/) {
  ctx.reply.integer(count_replicas_with_writes(ctx, &Replica::applied));
}

void wait_for_replicas(Context& ctx, Args args) {
  if (ctx.engine.is_replica()) {
    fail(
        "ERR WAIT cannot be used with replica instances. Please also note that since Redis 4.0 if a replica is "
        "configured to be writable (which is not the default) writes to replicas are just local and are not "
        "propagated.");
  }
  const int64_t replicas = args.next_integer();
  const int64_t timeout_ms = parse_timeout_milliseconds(ctx, args.next());
  reply_unless_waiting(ctx, args, count_replicas_with_writes(ctx, &Replica::applied) >= replicas, timeout_ms,
                       reply_to_wait);
}

void reply_to_waitaof(Context& ctx, Args /*args*/) {
  ctx.reply.array(2);
  ctx.reply.integer(count_logs_with_writes(ctx));
  ctx.reply.integer(count_replicas_with_writes(ctx, &Replica::synced));
}

void waitaof(Context& ctx, Args args) {
  const int64_t logs = args.next_integer_in(0, 1);
  const int64_t replicas = args.next_non_negative();
  const int64_t timeout_ms = parse_timeout_milliseconds(ctx, args.next());
  if (ctx.engine.is_replica()) {
    fail(
        "ERR WAITAOF cannot be used with replica instances. Please also note that writes to replicas are just local "
        "and are not propagated.");
  }
  if (logs != 0 && !ctx.owner<Replication>().node().persistence.settings().log_enabled)
    fail("ERR WAITAOF cannot be used when numlocal is set but appendonly is disabled.");
  const bool is_satisfied =
      count_logs_with_writes(ctx) >= logs && count_replicas_with_writes(ctx, &Replica::synced) >= replicas;
  reply_unless_waiting(ctx, args, is_satisfied, timeout_ms, reply_to_waitaof);
}

constexpr Command kWaitCommands[] = {
    {.name = "wait",
     .arity = 3,
     .flags = kBlocking,
     .run = wait_for_replicas,
     .syntax = "numreplicas timeout",
     .summary = "Wait until replicas have this connection's writes."},
    {.name = "waitaof",
     .arity = 4,
     .flags = kBlocking,
     .run = waitaof,
     .syntax = "numlocal numreplicas timeout",
     .summary = "Wait until this connection's writes are synced to the log, here and on replicas."},
};

}  // namespace

void add_wait_commands(CommandTable& table, Replication& owner) {
  table.add(Group::kConnection, kWaitCommands, &owner);
}

}  // namespace perigee::replication
