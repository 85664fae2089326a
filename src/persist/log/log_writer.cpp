#include "persist/log/log_writer.h"

namespace perigee {

LogWriter::LogWriter(Engine& engine, const PersistenceSettings& settings)
    : engine_(engine), settings_(settings), feed_(engine.store.feed.log()), syncer_(engine.host) {}

uint64_t LogWriter::synced_position() const {
  return state_ == State::kLive ? std::max(settled_, syncer_.synced_position()) : settled_;
}

void LogWriter::flush(bool child_is_running) {
  if (state_ == State::kOff) return;
  if (file_ && syncer_.failure()) abandon_for(syncer_.failure().message());
  if (unwritten_bytes() != 0) write();

  const SyncPolicy policy = settings_.sync_policy;
  if (policy != SyncPolicy::kNever && written_position() > sync_requested_) {
    const bool deferred = child_is_running && settings_.child_defers_sync;
    if (policy == SyncPolicy::kAlways || (!deferred && monotonic_ms() >= next_sync_at_ms_)) request_sync();
  }

  if (state_ == State::kLive) {
    acknowledged_ = std::max(acknowledged_, policy == SyncPolicy::kAlways ? synced_position() : written_position());
  } else if (!failure_) {
    acknowledged_ = written_position();
  }
}

// After a short write the rest follows at the next try, so the file is always a prefix of the feed.
void LogWriter::write() {
  // Refusing clients' writes does not stop a primary's stream.
  constexpr size_t kLargestBacklog = size_t{256} << 20;
  if (!file_) return feed_.consume(unwritten_bytes());
  try {
    while (unwritten_bytes() != 0) {
      const size_t count = file_->write_some(feed_.committed());
      feed_.consume(count);
      written_bytes_ += count;
    }
    if (state_ == State::kLive) recover();
  } catch (const std::system_error& error) {
    fail(error.code().message());
    if (unwritten_bytes() > kLargestBacklog) abandon();
  }
}

void LogWriter::request_sync() {
  constexpr int64_t kSyncIntervalMs = 1000;
  if (written_position() == sync_requested_) return;
  sync_requested_ = written_position();
  next_sync_at_ms_ = monotonic_ms() + kSyncIntervalMs;
  if (file_) syncer_.request(file_, sync_requested_);
}

void LogWriter::flush_and_sync() {
  flush();
  request_sync();
  syncer_.wait();
  flush();
}

void LogWriter::continue_in(std::unique_ptr<File> file) {
  if (state_ == State::kStale) {
    feed_.consume(unwritten_bytes());
    syncer_.forget_failure();
  }
  request_sync();
  file_ = std::move(file);
  file_start_ = feed_.position();
  state_ = state_ == State::kStale ? State::kStarting : State::kLive;
  engine_.store.feed.set_attached(ChangeFeed::kLog, true);
  feed_.forget_selected_db();
}

void LogWriter::go_live() {
  state_ = State::kLive;
  settled_ = file_start_;
  if (unwritten_bytes() == 0) recover();
  engine_.host.request_turn();
}

void LogWriter::abandon() {
  request_sync();
  settled_ = synced_position();
  file_.reset();
  state_ = State::kStale;
  engine_.store.feed.set_attached(ChangeFeed::kLog, true);
}

void LogWriter::abandon_for(std::string_view failure) {
  fail(failure);
  abandon();
}

void LogWriter::stop() {
  flush_and_sync();
  settled_ = synced_position();
  file_.reset();
  failure_.reset();
  state_ = State::kOff;
  engine_.store.feed.set_attached(ChangeFeed::kLog, false);
  acknowledged_ = feed_.position();
}

void LogWriter::fail(std::string_view reason) {
  if (!failure_) engine_.log.warning(concat("The log cannot be written (", reason, "). Writes are refused meanwhile."));
  failure_ = reason;
}

void LogWriter::recover() {
  if (failure_) engine_.log.warning("The log can be written again.");
  failure_.reset();
}

}  // namespace perigee
