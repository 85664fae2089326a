#pragma once

#include "engine/engine.h"
#include "replication/history.h"
#include "replication/replication_settings.h"

namespace perigee {
class Persistence;
}

namespace perigee::replication {

struct ReplicationStats {
  uint64_t full_syncs = 0;
  uint64_t partial_syncs = 0;
  uint64_t refused_partial_syncs = 0;
  uint64_t input_bytes = 0;
  uint64_t output_bytes = 0;
};

// What a server's two sides share: the one that feeds replicas, and the one that follows a primary.
//
// The backlog has one source at a time. On a primary it is the change feed. On a replica it is the primary's own bytes,
// so that offsets agree all the way down a chain.
struct Node {
  Engine& engine;
  Persistence& persistence;
  Dialer* dialer = nullptr;  // null where there is no network
  ReplicationSettings settings;
  History history;
  ReplicationStats stats;

  FeedStream& feed() const { return engine.store.feed.replicas(); }
  int64_t timeout_ms() const { return settings.timeout_seconds * 1000; }
  // False while a script or a shutdown is serving other clients, when the data must be left alone.
  bool is_between_commands() const {
    return !engine.executor.is_running() && !engine.conditions.is_raised(Conditions::kBusy);
  }

  // Moves what the feed has committed into the backlog.
  void collect();
  // Makes the feed the backlog's source.
  void record_own_changes();
  void stop_recording_own_changes();
  void forget_history();

  // Adds a command that changes no data to a primary's stream. No script or transaction may be half way through.
  void send_to_replicas(std::initializer_list<std::string_view> command);
  // Where the stream stood after this client's last write.
  Offset offset_after(const Session& session);
  // For a snapshot that is taken now.
  AuxFields mark_snapshot();
};

}  // namespace perigee::replication
