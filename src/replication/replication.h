#pragma once

#include "replication/failover.h"
#include "replication/primary/replica_set.h"
#include "replication/replica/primary_link.h"

namespace perigee::replication {

// Decides whether this server is a primary or a replica, and gives both of its sides their share of each turn.
class Replication final : public Service {
 public:
  Replication(Engine& engine, Persistence& persistence);

  Node& node() { return node_; }
  ReplicaSet& replicas() { return replicas_; }
  Failover& failover() { return failover_; }
  // Null on a primary, and until the end of the turn in which it became a replica.
  const PrimaryLink* link() const { return link_.get(); }
  bool is_link_up() const { return link_ && link_->is_up(); }

  // These two are safe inside a transaction. With `takeover`, that primary is asked to promote itself first.
  void follow(const Address& primary, bool takeover = false);
  void promote();

  // At the end of the turn, once for all who ask.
  void ask_for_acknowledgements();

  void start() override;
  void tick() override;
  void before_replies() override;
  void on_replica_drained(Session& session) override { replicas_.send_to(session); }
  void on_session_closed(Session& session) override;
  void interrupt() override { is_hurried_ = awaits_replicas_; }
  void prepare_shutdown(const ShutdownRequest& request) override;
  void reset_statistics() override { node_.stats = {}; }
  size_t memory() const override;

 private:
  void change_between_commands();
  void start_link();
  void start_afresh();
  void wake_waiting_clients();
  void review_conditions();

  Node node_;
  ReplicaSet replicas_{node_};
  Failover failover_{*this};
  std::unique_ptr<PrimaryLink> link_;
  PrimaryConnection::Wishes next_link_wishes_;

  bool wants_acknowledgements_ = false;
  std::pair<LogWriter::State, uint64_t> log_last_seen_{};
  // Of a shutdown.
  bool awaits_replicas_ = false;
  bool is_hurried_ = false;
  // Monotonic.
  int64_t pinged_at_ms_ = monotonic_ms();
  int64_t had_replicas_at_ms_ = monotonic_ms();
};

void add_role_commands(CommandTable& table, Replication& owner);
void add_sync_commands(CommandTable& table, Replication& owner);
void add_wait_commands(CommandTable& table, Replication& owner);
void add_replication_info(Replication& owner);

}  // namespace perigee::replication
