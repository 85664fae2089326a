#include "engine/info.h"
#include "replication/replication.h"

namespace perigee::replication {
namespace {

int64_t seconds_since(int64_t then_ms) { return (monotonic_ms() - then_ms) / 1000; }

void write_sync_progress(InfoWriter& info, const PrimaryConnection& connection) {
  const IncomingSnapshot* const snapshot = connection.snapshot();
  info.field("master_sync_total_bytes", snapshot != nullptr ? snapshot->size() : -1);
  info.field("master_sync_read_bytes", snapshot != nullptr ? snapshot->received() : 0);
  info.field("master_sync_last_io_seconds_ago", seconds_since(connection.heard_at_ms()));
}

void write_link(InfoWriter& info, Replication& owner, const Address& primary) {
  const Node& node = owner.node();
  const PrimaryLink* const link = owner.link();
  const PrimaryConnection* const connection = link != nullptr ? link->connection() : nullptr;
  const bool is_up = connection != nullptr && link->is_up();
  const bool is_syncing = connection != nullptr && !is_up && connection->phase() > PrimaryConnection::Phase::kAsking;
  info.field("master_host", primary.host);
  info.field("master_port", primary.port);
  info.field("master_link_status", is_up ? "up" : "down");
  info.field("master_last_io_seconds_ago", is_up ? seconds_since(connection->heard_at_ms()) : -1);
  info.field("master_sync_in_progress", is_syncing);
  info.field("slave_read_repl_offset", node.history.offset() + (is_up ? connection->unapplied_bytes() : 0));
  info.field("slave_repl_offset", node.history.offset());
  if (is_syncing) write_sync_progress(info, *connection);
  if (!is_up) {
    const auto since_ms = link != nullptr ? link->down_since_ms() : std::nullopt;
    info.field("master_link_down_since_seconds", since_ms ? seconds_since(*since_ms) : -1);
  }
  info.field("master_link_halted", link != nullptr && link->is_halted());
  if (link != nullptr && !link->failure().empty()) info.field("master_link_error", link->failure());
  info.field("slave_priority", node.settings.priority);
  info.field("slave_read_only", node.settings.read_only);
  info.field("replica_announced", node.settings.is_announced);
}

void write_replicas(InfoWriter& info, Replication& owner) {
  constexpr std::string_view kPhases[] = {"wait_bgsave", "wait_bgsave", "send_bulk", "online", "send_bulk"};
  const ReplicationSettings& settings = owner.node().settings;
  info.field("connected_slaves", owner.replicas().all().size());
  if (settings.least_replicas != 0 && settings.greatest_lag_seconds != 0)
    info.field("min_slaves_good_slaves", owner.replicas().count_in_touch());
  int number = 0;
  for (const Replica& replica : owner.replicas().all()) {
    const Address& address = replica.introduction().address;
    info.field(
        concat("slave", number++),
        concat("ip=", address.host, ",port=", address.port, ",state=", kPhases[static_cast<size_t>(replica.phase())],
               ",offset=", std::max<Offset>(replica.applied, 0), ",lag=", seconds_since(replica.acknowledged_at_ms)));
  }
}

// The protocol numbers bytes from one.
void write_history(InfoWriter& info, const Node& node) {
  const History& history = node.history;
  const bool has_previous = !history.previous_id().empty();
  info.field("master_replid", history.id());
  info.field("master_replid2", has_previous ? history.previous_id() : std::string(History::kIdLength, '0'));
  info.field("master_repl_offset", history.offset());
  info.field("second_repl_offset", has_previous ? history.previous_end() + 1 : -1);
  info.field("repl_backlog_active", history.is_recorded());
  info.field("repl_backlog_size", node.settings.backlog_bytes);
  info.field("repl_backlog_first_byte_offset", history.is_recorded() ? history.backlog.begin() + 1 : 0);
  info.field("repl_backlog_histlen", history.offset() - history.backlog.begin());
}

}  // namespace

void add_replication_info(Replication& owner) {
  Node& node = owner.node();
  InfoSections& sections = node.engine.info();
  sections.add("Replication", [&](InfoWriter& info) {
    constexpr std::string_view kFailoverStates[] = {"no-failover", "waiting-for-sync", "failover-in-progress"};
    node.collect();
    info.field("role", node.settings.primary ? "slave" : "master");
    if (node.settings.primary) write_link(info, owner, *node.settings.primary);
    write_replicas(info, owner);
    info.field("master_failover_state", kFailoverStates[static_cast<size_t>(owner.failover().state())]);
    write_history(info, node);
  });
  sections.add("Stats", [&](InfoWriter& info) {
    info.field("total_net_repl_input_bytes", node.stats.input_bytes);
    info.field("total_net_repl_output_bytes", node.stats.output_bytes);
    info.field("sync_full", node.stats.full_syncs);
    info.field("sync_partial_ok", node.stats.partial_syncs);
    info.field("sync_partial_err", node.stats.refused_partial_syncs);
  });
  sections.add("Memory", [&](InfoWriter& info) {
    info.field("mem_replication_backlog", owner.memory());
    info.field("mem_total_replication_buffers", node.history.backlog.memory());
  });
}

}  // namespace perigee::replication
