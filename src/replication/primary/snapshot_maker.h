#pragma once

// A full sync's snapshot is written whole before any of it is sent. So the child lives for as short a time as a save's
// does, however slow the replicas are, and each of them reads it at its own pace.

#include "replication/node.h"
#include "replication/spool.h"

namespace perigee::replication {

struct OutgoingSnapshot {
  Offset offset = 0;
  std::shared_ptr<Spool> spool;
  bool is_whole = false;
  std::optional<std::string> failure;
};

class SnapshotMaker {
 public:
  explicit SnapshotMaker(Node& node) : node_(node) {}

  // There is one child at a time, for saves, rewrites and full syncs together.
  bool can_start() const;
  // It asks for a turn when the snapshot is whole, or has failed.
  std::shared_ptr<OutgoingSnapshot> start(bool with_keys);
  // Ends the child if nobody waits for its work any more.
  void cancel_if_unwanted();

 private:
  void fork_for(const std::shared_ptr<OutgoingSnapshot>& snapshot, const SnapshotOptions& options);

  Node& node_;
  std::weak_ptr<OutgoingSnapshot> latest_;
  bool has_child_ = false;
};

}  // namespace perigee::replication
