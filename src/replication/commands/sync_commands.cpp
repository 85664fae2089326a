// What a replica says to its primary.

#include "replication/replication.h"

namespace perigee::replication {
namespace {

void require_stream(Context& ctx) {
  auto& replication = ctx.owner<Replication>();
  if (ctx.session.link.info().descriptor < 0) fail("ERR A replica needs a socket");
  if (replication.failover().is_running()) fail("NOMASTERLINK Can't SYNC while failing over");
  if (ctx.engine.is_replica() && !replication.is_link_up())
    fail("NOMASTERLINK Can't SYNC while not connected with my master");
}

void sync_all(Context& ctx, Args /*args*/) {
  if (ctx.session.role != Session::Role::kClient) return;
  require_stream(ctx);
  ctx.owner<Replication>().replicas().add(ctx.session, std::nullopt);
}

void psync(Context& ctx, Args args) {
  if (ctx.session.role != Session::Role::kClient) return;
  auto& replication = ctx.owner<Replication>();
  const std::string_view id = args.next();
  const int64_t first_missing = args.next_integer();
  if (args.accept("FAILOVER")) {
    if (!ctx.engine.is_replica()) fail("ERR PSYNC FAILOVER can't be sent to a master.");
    if (id != replication.node().history.id()) fail("ERR PSYNC FAILOVER replid must match my replid.");
    if (!replication.failover().is_running()) replication.promote();
  }
  require_stream(ctx);
  replication.replicas().add(ctx.session, ReplicaSet::Moment{id, std::max<int64_t>(first_missing, 0) - 1});
}

// INFO shows it in a list of fields, which Sentinel reads.
std::string_view checked_host(std::string_view host) {
  constexpr size_t kLongestHost = 255;
  if (host.size() > kLongestHost || host.find_first_of(",= \r\n") != std::string_view::npos)
    fail("ERR REPLCONF ip-address provided by replica instance is not a host name or an address");
  return host;
}

void introduce(Introduction& replica, Args& args) {
  if (args.accept("listening-port")) {
    replica.address.port = static_cast<int>(args.next_integer_in(0, UINT16_MAX));
  } else if (args.accept("ip-address")) {
    replica.address.host = checked_host(args.next());
  } else if (args.accept("rdb-only")) {
    replica.wants_stream = args.next_integer_in(0, 1) == 0;
  } else if (args.accept("rdb-filter-only")) {
    const std::string_view parts = args.next();
    if (!parts.empty() && !equals_ignoring_case(parts, "functions"))
      fail("ERR Unsupported rdb-filter-only option: ", parts.substr(0, 128));
    replica.wants_keys = false;
  } else if (args.accept("capa") || args.accept("version")) {
    // Every replica is sent the same, which all of them can take.
    args.next();
  } else {
    fail("ERR Unrecognized REPLCONF option: ", args.next().substr(0, 128));
  }
}

// ACK and GETACK get no reply. StreamApplier answers a primary's GETACK.
void replconf(Context& ctx, Args args) {
  ReplicaSet& replicas = ctx.owner<Replication>().replicas();
  if (args.remaining() % 2 != 0) fail(errors::kSyntax);
  if (args.accept("GETACK")) return;
  if (args.accept("ACK")) {
    const Offset applied = parse_integer(args.next()).value_or(-1);
    return replicas.acknowledge(ctx.session, applied,
                                args.accept("FACK") ? parse_integer(args.next()).value_or(-1) : -1);
  }
  while (!args.done()) introduce(replicas.introduction_of(ctx.session), args);
  ctx.reply.ok();
}

constexpr Command kSyncCommands[] = {
    {.name = "sync",
     .arity = 1,
     .flags = kAdmin | kNoScript | kNoMulti,
     .run = sync_all,
     .summary = "Get a snapshot, and then every change."},
    {.name = "psync",
     .arity = -3,
     .flags = kAdmin | kNoScript | kNoMulti,
     .run = psync,
     .syntax = "replicationid offset [FAILOVER]",
     .summary = "Get every change from an offset, or else as for SYNC."},
    {.name = "replconf",
     .arity = -1,
     .flags = kAdmin | kNoScript | kLoading | kStale | kAllowBusy,
     .run = replconf,
     .syntax = "[option value [option value ...]]",
     .summary = "Describe a replica to its primary, or acknowledge the stream."},
};

}  // namespace

void add_sync_commands(CommandTable& table, Replication& owner) { table.add(Group::kServer, kSyncCommands, &owner); }

}  // namespace perigee::replication
