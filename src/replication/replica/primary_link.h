#pragma once

#include "replication/replica/primary_connection.h"

namespace perigee::replication {

// A replica's tie to one primary. It connects again after any failure, unless the stream itself cannot be applied.
class PrimaryLink {
 public:
  PrimaryLink(Node& node, ReplicaSet& replicas, Address primary, PrimaryConnection::Wishes wishes)
      : node_(node), replicas_(replicas), primary_(std::move(primary)), wishes_(wishes) {}

  // Null between attempts.
  const PrimaryConnection* connection() const { return connection_.get(); }
  bool is_up() const { return connection_ && connection_->phase() == PrimaryConnection::Phase::kStreaming; }
  bool is_halted() const { return is_halted_; }
  // Why it is not up, once an attempt has failed.
  const std::string& failure() const { return failure_; }
  // Nothing if it has never been up.
  std::optional<int64_t> down_since_ms() const { return down_since_ms_; }
  // Whether the primary first granted or refused PSYNC. Nothing until it has answered.
  std::optional<bool> was_accepted() const { return was_accepted_; }

  // No command may be running.
  void end_turn();
  void tick();
  void disconnect(std::string_view reason);

 private:
  void on_ready();
  void attempt(FunctionRef<void()> step);

  Node& node_;
  ReplicaSet& replicas_;
  Address primary_;
  PrimaryConnection::Wishes wishes_;
  std::unique_ptr<PrimaryConnection> connection_;
  bool has_unread_input_ = false;
  bool is_halted_ = false;
  std::string failure_;
  std::optional<int64_t> down_since_ms_;
  std::optional<bool> was_accepted_;
  int64_t retry_at_ms_ = 0;
  int64_t retry_delay_ms_ = 0;
};

}  // namespace perigee::replication
