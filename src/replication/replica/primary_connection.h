#pragma once

#include "replication/primary/replica_set.h"
#include "replication/replica/incoming_snapshot.h"
#include "replication/replica/stream_applier.h"
#include "replication/replica/synced_offset.h"

namespace perigee::replication {

// One connection to the primary, from the handshake to its end. PrimaryLink makes another when it fails.
class PrimaryConnection final : private Link {
 public:
  enum class Phase : uint8_t { kGreeting, kAsking, kAwaitingSnapshot, kReceiving, kLoading, kStreaming };

  struct Wishes {
    bool full_sync = false;
    bool takeover = false;  // the primary is still a replica of this server, and must promote itself
  };

  PrimaryConnection(Node& node, ReplicaSet& replicas, const Address& primary, Wishes wishes,
                    std::function<void()> on_ready);

  Phase phase() const { return phase_; }
  // Whether PSYNC was answered with an error.
  bool was_refused() const { return was_refused_; }
  const IncomingSnapshot* snapshot() const { return snapshot_ ? &*snapshot_ : nullptr; }
  int64_t heard_at_ms() const { return heard_at_ms_; }
  size_t unapplied_bytes() const { return phase_ == Phase::kStreaming ? input_.size() : 0; }

  // These three throw std::runtime_error when the connection is at its end. No command may be running.
  // Takes what has arrived.
  void advance();
  // Once each turn, after the log has been written.
  void end_turn();
  void tick();

 private:
  void send(std::initializer_list<std::string_view> command);
  void greet();
  void ask_for_stream();
  void take_input();
  void take_line(std::string_view line);
  void take_answer(std::string_view line);
  void install_snapshot();
  void begin_streaming();
  void acknowledge();
  bool must_hold_stream() const;

  void wake() override { node_.engine.host.request_turn(); }
  Info info() const override;

  Node& node_;
  ReplicaSet& replicas_;
  Wishes wishes_;
  std::unique_ptr<Wire> wire_;
  Buffer input_;
  Phase phase_ = Phase::kGreeting;
  int unanswered_ = 0;
  bool awaits_login_ = false;
  bool was_refused_ = false;
  bool is_held_ = false;
  int64_t heard_at_ms_ = monotonic_ms();
  int64_t spoke_at_ms_ = 0;

  // Of a full sync.
  std::string snapshot_id_;
  Offset snapshot_offset_ = 0;
  std::optional<IncomingSnapshot> snapshot_;

  std::optional<StreamApplier> applier_;
  SyncedOffset synced_;
};

}  // namespace perigee::replication
