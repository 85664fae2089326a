#pragma once

#include "replication/primary/snapshot_maker.h"

namespace perigee::replication {

// What a client has said of itself with REPLCONF, before it asks for the stream.
struct Introduction {
  Address address;  // with no host, it is where the client connects from
  bool wants_stream = true;
  bool wants_keys = true;
  // Whether it asked with PSYNC. SYNC's clients are told no offsets, and acknowledge none.
  bool knows_offsets = false;
};

// One replica as its primary sees it, and the order of what it is sent: a heading, perhaps a snapshot, and the stream.
class Replica {
 public:
  enum class Phase : uint8_t { kQueued, kAwaitingSnapshot, kTakingSnapshot, kOnline, kDone };

  Replica(Node& node, Session& session, Introduction introduction);

  Session& session() const { return session_; }
  const Introduction& introduction() const { return introduction_; }
  Phase phase() const { return phase_; }
  std::string name() const { return concat(introduction_.address.host, ":", introduction_.address.port); }

  // One of these two ends kQueued.
  void continue_from(Offset offset);
  void begin_with(std::shared_ptr<OutgoingSnapshot> snapshot);
  const std::shared_ptr<OutgoingSnapshot>& snapshot() const { return snapshot_; }

  // Sends what the connection will take, up to a fair share of a turn.
  void send();
  // The first byte that the backlog must keep for it.
  std::optional<Offset> next_offset() const;
  bool has_caught_up(Offset offset) const;

  // Ten times a second.
  void tick(int64_t now_ms);
  // Why it has to be dropped, if it has.
  const std::optional<std::string>& fault() const { return fault_; }

  // How far it has applied the stream, and how far its log is synced. Negative until it says.
  Offset applied = -1;
  Offset synced = -1;
  int64_t acknowledged_at_ms;

 private:
  size_t send_piece();
  void refill();

  Node& node_;
  Session& session_;
  Introduction introduction_;
  Phase phase_ = Phase::kQueued;
  std::optional<std::string> fault_;

  // All that comes before the stream passes through here.
  Buffer prelude_;
  std::shared_ptr<OutgoingSnapshot> snapshot_;
  uint64_t snapshot_size_ = 0;
  uint64_t snapshot_read_ = 0;
  Offset next_ = 0;

  uint64_t progress_ = 0;
  int64_t progress_at_ms_;
};

}  // namespace perigee::replication
