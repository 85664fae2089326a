#include "replication/primary/snapshot_maker.h"

#include "persist/persistence.h"

namespace perigee::replication {

bool SnapshotMaker::can_start() const { return !node_.persistence.job().is_running() && node_.is_between_commands(); }

std::shared_ptr<OutgoingSnapshot> SnapshotMaker::start(bool with_keys) {
  const SnapshotOptions options{node_.mark_snapshot(), node_.persistence.settings().compress, with_keys};
  auto snapshot = std::make_shared<OutgoingSnapshot>();
  snapshot->offset = node_.history.offset();
  latest_ = snapshot;
  if (auto failure = BackgroundJob::attempt([&] { fork_for(snapshot, options); })) snapshot->failure = failure;
  return snapshot;
}

void SnapshotMaker::fork_for(const std::shared_ptr<OutgoingSnapshot>& snapshot, const SnapshotOptions& options) {
  const auto finish = [&host = node_.engine.host, weak = latest_](const BackgroundJob::Outcome& failure) {
    const auto wanted = weak.lock();
    if (!wanted || wanted->is_whole) return;
    wanted->is_whole = !failure;
    wanted->failure = failure;
    host.request_turn();
  };
  snapshot->spool = Spool::open(node_);
  // The child says so itself: its end is noticed only at a tick, and after it has given its memory back.
  Pipe written = Pipe::open();
  has_child_ = true;
  node_.persistence.job().start({.work =
                                     [&] {
                                       write_snapshot(node_.engine, *snapshot->spool, options);
                                       DescriptorSink(written.writer).write("+");
                                     },
                                 .done =
                                     [this, finish](const BackgroundJob::Outcome& failure) {
                                       has_child_ = false;
                                       finish(failure);
                                     },
                                 .descriptors = {snapshot->spool->descriptor(), written.writer.get()}});
  if (has_child_) node_.dialer->watch(std::move(written.reader), [finish] { finish(std::nullopt); });
}

void SnapshotMaker::cancel_if_unwanted() {
  if (has_child_ && latest_.expired()) {
    node_.persistence.job().cancel();
    has_child_ = false;
  }
}

}  // namespace perigee::replication
