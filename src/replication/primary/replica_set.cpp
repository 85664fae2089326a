#include "replication/primary/replica_set.h"

namespace perigee::replication {

int64_t ReplicaSet::count_in_touch() const {
  const int64_t now_ms = monotonic_ms();
  return count([&](const Replica& replica) {
    return replica.applied >= 0 && (now_ms - replica.acknowledged_at_ms) / 1000 <= node_.settings.greatest_lag_seconds;
  });
}

Replica* ReplicaSet::find(const Session& session) {
  const auto found = std::find_if(replicas_.begin(), replicas_.end(),
                                  [&](const Replica& replica) { return &replica.session() == &session; });
  return found != replicas_.end() ? &*found : nullptr;
}

void ReplicaSet::add(Session& session, const std::optional<Moment>& moment) {
  Introduction& introduction = introduction_of(session);
  introduction.knows_offsets = moment.has_value();
  introduction.wants_stream &= introduction.wants_keys || !moment;
  Replica& replica = replicas_.emplace_back(node_, session, introduction);
  node_.engine.host.request_turn();
  node_.collect();
  if (moment && introduction.wants_stream && node_.history.can_continue(moment->id, moment->offset)) {
    ++node_.stats.partial_syncs;
    replica.continue_from(moment->offset);
    return node_.engine.log.notice(
        concat("Replica ", replica.name(), " goes on from ", node_.history.offset() - moment->offset, " bytes behind"));
  }
  ++node_.stats.full_syncs;
  node_.stats.refused_partial_syncs += moment && moment->id != "?" ? 1 : 0;
  node_.engine.log.notice(concat("Replica ", replica.name(), " needs a full sync"));
  // A backup alone is no reason to start keeping the stream.
  if (introduction.wants_stream && !node_.engine.is_replica()) node_.record_own_changes();
}

void ReplicaSet::forget(const Session& session) {
  if (introductions_.erase(&session) == 0 || session.role != Session::Role::kReplica) return;
  replicas_.remove_if([&](const Replica& replica) {
    if (&replica.session() != &session) return false;
    node_.engine.log.notice(concat("Replica ", replica.name(), " is gone"));
    return true;
  });
  snapshots_.cancel_if_unwanted();
  has_news_ = true;
}

void ReplicaSet::drop(Replica& replica, std::string_view reason) {
  node_.engine.log.warning(concat("Closing replica ", replica.name(), ": ", reason));
  node_.engine.kill(replica.session());
}

void ReplicaSet::drop_all(std::string_view reason) {
  while (!empty()) drop(replicas_.front(), reason);
}

void ReplicaSet::acknowledge(const Session& session, Offset applied, Offset synced) {
  Replica* const replica = find(session);
  if (replica == nullptr || replica->phase() < Replica::Phase::kTakingSnapshot) return;
  replica->applied = std::max(replica->applied, applied);
  replica->synced = std::max(replica->synced, synced);
  replica->acknowledged_at_ms = monotonic_ms();
  has_news_ = true;
  node_.engine.host.request_turn();
}

// A snapshot that is still being written will do for a latecomer, who gets the rest from the stream.
std::shared_ptr<OutgoingSnapshot> ReplicaSet::snapshot_to_share(const Introduction& wishes) const {
  if (!wishes.wants_stream || !wishes.wants_keys) return nullptr;
  for (const Replica& other : replicas_) {
    if (other.phase() == Replica::Phase::kAwaitingSnapshot && other.next_offset() && other.introduction().wants_keys)
      return other.snapshot();
  }
  return nullptr;
}

void ReplicaSet::start_full_syncs() {
  for (Replica& replica : replicas_) {
    if (replica.phase() != Replica::Phase::kQueued) continue;
    auto snapshot = snapshot_to_share(replica.introduction());
    if (!snapshot && snapshots_.can_start()) snapshot = snapshots_.start(replica.introduction().wants_keys);
    if (snapshot) replica.begin_with(std::move(snapshot));
  }
}

void ReplicaSet::send_to_all() {
  start_full_syncs();
  for (auto next = replicas_.begin(); next != replicas_.end();) {
    Replica& replica = *next++;
    replica.send();
    if (const auto& fault = replica.fault()) drop(replica, *fault);
  }
  trim_backlog();
}

void ReplicaSet::send_to(const Session& session) {
  if (Replica* const replica = find(session)) replica->send();
}

void ReplicaSet::trim_backlog() {
  Offset needed = node_.history.offset() - node_.settings.backlog_bytes;
  for (const Replica& replica : replicas_) needed = std::min(needed, replica.next_offset().value_or(needed));
  node_.history.backlog.discard_before(needed);
}

void ReplicaSet::tick() {
  const int64_t now_ms = monotonic_ms();
  for (Replica& replica : replicas_) replica.tick(now_ms);
}

}  // namespace perigee::replication
