#pragma once

#include <algorithm>
#include <list>
#include <map>

#include "replication/primary/replica.h"

namespace perigee::replication {

// The replicas of this server, which may itself be a replica.
class ReplicaSet {
 public:
  // Where a replica says that it stopped.
  struct Moment {
    std::string_view id;
    Offset offset;
  };

  explicit ReplicaSet(Node& node) : node_(node), snapshots_(node) {}

  const std::list<Replica>& all() const { return replicas_; }
  bool empty() const { return replicas_.empty(); }
  int64_t count(const auto& predicate) const { return std::count_if(replicas_.begin(), replicas_.end(), predicate); }
  // Those that min-replicas-to-write counts.
  int64_t count_in_touch() const;

  Introduction& introduction_of(const Session& session) { return introductions_[&session]; }
  // Makes a client a replica. It goes on from `moment` if it can, and gets a snapshot otherwise.
  void add(Session& session, const std::optional<Moment>& moment);
  void forget(const Session& session);
  // So that they ask again, and learn of another id or of other data.
  void drop_all(std::string_view reason);

  void acknowledge(const Session& session, Offset applied, Offset synced);
  // Whether there has been an acknowledgement since the last call.
  bool take_news() { return std::exchange(has_news_, false); }

  // Once each turn.
  void send_to_all();
  void send_to(const Session& session);
  void tick();

 private:
  Replica* find(const Session& session);
  void start_full_syncs();
  std::shared_ptr<OutgoingSnapshot> snapshot_to_share(const Introduction& wishes) const;
  void drop(Replica& replica, std::string_view reason);
  void trim_backlog();

  Node& node_;
  SnapshotMaker snapshots_;
  std::list<Replica> replicas_;
  std::map<const Session*, Introduction> introductions_;
  bool has_news_ = false;
};

}  // namespace perigee::replication
