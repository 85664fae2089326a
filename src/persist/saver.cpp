#include "persist/saver.h"

#include <algorithm>

#include "engine/info.h"
#include "persist/file/whole_file.h"

namespace perigee {

void Saver::count_from_now() {
  last_save_ms_ = engine_.clock.now_ms();
  rules_start_ms_ = monotonic_ms();
  saved_changes_ = engine_.store.changes;
}

bool Saver::is_due() const {
  if (settings_.save_rules.empty() || !history_.may_retry()) return false;
  const int64_t seconds = (monotonic_ms() - rules_start_ms_) / 1000;
  const auto changes = static_cast<int64_t>(engine_.store.changes - saved_changes_);
  return background_failed_ ||
         std::any_of(settings_.save_rules.begin(), settings_.save_rules.end(),
                     [&](SaveRule rule) { return seconds >= rule.seconds && changes >= rule.changes; });
}

bool Saver::stops_writes() const {
  return background_failed_ && settings_.failed_save_stops_writes && !settings_.save_rules.empty();
}

void Saver::start() {
  const auto done = [this](const BackgroundJob::Outcome& outcome) {
    background_failed_ = true;
    finish(outcome);
  };
  if (const auto outcome = BackgroundJob::attempt([this] { prepare(); })) return done(outcome);
  engine_.log.notice("Background saving started");
  job_.start({[this] { write(); }, done});
}

void Saver::run_in_foreground() {
  cancel();
  const auto outcome = BackgroundJob::attempt([this] {
    prepare();
    write();
  });
  finish(outcome);
  if (outcome) throw std::runtime_error(*outcome);
}

void Saver::cancel() {
  if (!is_running()) return;
  job_.cancel();
  history_.cancel();
  discard_replacement(folder_.files(), ".", settings_.snapshot_name);
}

void Saver::prepare() {
  scheduled_ = false;
  history_.begin();
  folder_.claim();
  if (const auto id = folder_.snapshot_id(); id && !folder_.knows(*id)) {
    folder_.set_aside(settings_.snapshot_name, "is a snapshot that this server has neither loaded nor written");
  }
  const std::string id = folder_.new_snapshot_id();
  link_ = link_to_log(id);
  options_ = {extra_aux ? extra_aux() : AuxFields(), settings_.compress};
  options_.aux[std::string(DataFolder::kIdField)] = id;
  changes_at_start_ = engine_.store.changes;
}

std::optional<SnapshotLink> Saver::link_to_log(const std::string& id) {
  log_.flush();
  try {
    if (!folder_.has_manifest()) return std::nullopt;
    return SnapshotLink{id, folder_.mark_of(folder_.read_manifest()), log_.state() != LogWriter::State::kLive};
  } catch (const std::runtime_error& error) {
    // The snapshot may then be the only way to get the data out of memory.
    engine_.log.warning(concat("Saving although the log is damaged: ", error.what()));
    return std::nullopt;
  }
}

void Saver::write() const {
  folder_.publish_snapshot(link_, [this](ByteSink& sink) { write_snapshot(engine_, sink, options_); });
}

void Saver::finish(const BackgroundJob::Outcome& outcome) {
  constexpr int64_t kLongestWaitMs = 5000;
  history_.end(!outcome, kLongestWaitMs);
  if (outcome) return engine_.log.warning("Saving the snapshot failed: " + *outcome);
  count_from_now();
  saved_changes_ = changes_at_start_;
  background_failed_ = false;
  engine_.log.notice("DB saved on disk");
}

void Saver::write_info(InfoWriter& info) const {
  info.field("rdb_changes_since_last_save", engine_.store.changes - saved_changes_);
  info.field("rdb_bgsave_in_progress", is_running());
  info.field("rdb_last_save_time", last_save_seconds());
  info.field("rdb_last_bgsave_status", history_.has_failed() ? "err" : "ok");
  info.field("rdb_last_bgsave_time_sec", history_.last_seconds());
  info.field("rdb_current_bgsave_time_sec", history_.running_seconds());
  info.field("rdb_saves", history_.runs);
  info.field("rdb_saves_consecutive_failures", history_.failures_in_a_row());
}

}  // namespace perigee
