#include "replication/node.h"

namespace perigee::replication {

void Node::collect() {
  const std::string_view bytes = feed().committed();
  if (bytes.empty()) return;
  history.backlog.append(bytes);
  feed().consume(bytes.size());
}

void Node::record_own_changes() {
  if (!history.is_recorded()) history.adopt(history.id(), history.offset());
  engine.store.feed.set_attached(ChangeFeed::kReplicas, true);
}

void Node::stop_recording_own_changes() {
  collect();
  engine.store.feed.set_attached(ChangeFeed::kReplicas, false);
}

void Node::forget_history() {
  stop_recording_own_changes();
  history.forget();
}

void Node::send_to_replicas(std::initializer_list<std::string_view> command) {
  engine.store.feed.append(ChangeFeed::kAnyDb, as_argv(command), ChangeFeed::kReplicas);
  engine.store.feed.commit();
  collect();
}

Offset Node::offset_after(const Session& session) {
  collect();
  return std::max<Offset>(history.offset() - static_cast<Offset>(feed().position() - session.replication_position), 0);
}

AuxFields Node::mark_snapshot() {
  collect();
  feed().forget_selected_db();
  return history.describe();
}

}  // namespace perigee::replication
