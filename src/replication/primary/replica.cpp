#include "replication/primary/replica.h"

#include <system_error>

namespace perigee::replication {
namespace {

std::string host_of(const Link::Info& link) {
  const std::string host = link.address.substr(0, link.address.rfind(':'));
  return host.starts_with('[') ? host.substr(1, host.size() - 2) : host;
}

}  // namespace

Replica::Replica(Node& node, Session& session, Introduction introduction)
    : acknowledged_at_ms(monotonic_ms()),
      node_(node),
      session_(session),
      introduction_(std::move(introduction)),
      progress_at_ms_(acknowledged_at_ms) {
  if (introduction_.address.host.empty()) introduction_.address.host = host_of(session.link.info());
  session.role = Session::Role::kReplica;
  // A reply would land in the middle of the stream.
  session.reply_mode = Session::ReplyMode::kOff;
}

void Replica::continue_from(Offset offset) {
  prelude_.append(concat("+CONTINUE ", node_.history.id(), "\r\n"));
  next_ = offset;
  phase_ = Phase::kOnline;
}

void Replica::begin_with(std::shared_ptr<OutgoingSnapshot> snapshot) {
  next_ = snapshot->offset;
  if (introduction_.knows_offsets) prelude_.append(concat("+FULLRESYNC ", node_.history.id(), " ", next_, "\r\n"));
  snapshot_ = std::move(snapshot);
  phase_ = Phase::kAwaitingSnapshot;
}

std::optional<Offset> Replica::next_offset() const {
  return phase_ != Phase::kQueued && introduction_.wants_stream ? std::optional(next_) : std::nullopt;
}

bool Replica::has_caught_up(Offset offset) const {
  return phase_ == Phase::kOnline && (introduction_.knows_offsets ? applied : next_) >= offset;
}

void Replica::send() {
  constexpr size_t kShareOfTurn = 1 << 20;
  size_t total = 0;
  try {
    for (size_t sent = 1; sent != 0 && total < kShareOfTurn && !fault_; total += sent) sent = send_piece();
  } catch (const std::system_error& error) {
    fault_ = error.what();
  }
  if (total >= kShareOfTurn) session_.link.wake();
  node_.stats.output_bytes += total;
  // What the backlog would hold anyway costs nothing.
  const Offset lag = node_.history.offset() - next_offset().value_or(node_.history.offset());
  session_.stream_bytes_owed = lag > node_.settings.backlog_bytes ? static_cast<size_t>(lag) : 0;
}

size_t Replica::send_piece() {
  if (prelude_.empty() && snapshot_) refill();
  if (!prelude_.empty()) {
    const size_t sent = session_.link.send_stream(prelude_.view());
    prelude_.consume(sent);
    return sent;
  }
  if (phase_ != Phase::kOnline || next_ == node_.history.offset()) return 0;
  const size_t sent = session_.link.send_stream(node_.history.backlog.piece_at(next_));
  next_ += static_cast<Offset>(sent);
  return sent;
}

void Replica::refill() {
  constexpr size_t kPiece = 256 * 1024;
  fault_ = snapshot_->failure;
  if (!snapshot_->is_whole) return;
  if (phase_ == Phase::kAwaitingSnapshot) {
    snapshot_size_ = snapshot_->spool->size();
    prelude_.append(concat("$", snapshot_size_, "\r\n"));
    phase_ = Phase::kTakingSnapshot;
  }
  snapshot_read_ += read_into(prelude_, *snapshot_->spool, snapshot_read_, kPiece, snapshot_size_);
  if (!prelude_.empty()) return;

  node_.engine.log.notice(concat("Sent a snapshot of ", snapshot_size_, " bytes to ", name()));
  snapshot_.reset();
  prelude_ = {};
  acknowledged_at_ms = progress_at_ms_ = monotonic_ms();
  phase_ = introduction_.wants_stream ? Phase::kOnline : Phase::kDone;
  if (introduction_.wants_stream) return;
  session_.set(Session::kClosing, true);
  session_.link.wake();
}

void Replica::tick(int64_t now_ms) {
  if (phase_ < Phase::kTakingSnapshot) {
    // Empty lines tell it that its primary is still there.
    if (now_ms - progress_at_ms_ < 1000) return;
    if (prelude_.empty()) prelude_.push_back('\n');
    progress_at_ms_ = now_ms;
    return;
  }
  // While it loads the snapshot it acknowledges nothing, but sends empty lines of its own.
  const uint64_t progress = phase_ == Phase::kOnline ? session_.input_bytes : session_.output_bytes;
  if (std::exchange(progress_, progress) != progress) progress_at_ms_ = now_ms;
  const bool may_be_silent = phase_ == Phase::kOnline && !introduction_.knows_offsets;
  if (!may_be_silent && now_ms - progress_at_ms_ > node_.timeout_ms()) fault_ = "it has been silent for repl-timeout";
}

}  // namespace perigee::replication
