#include "persist/log/log_rewriter.h"

#include "engine/info.h"
#include "persist/file/whole_file.h"
#include "persist/rdb/snapshot.h"

namespace perigee {

void LogRewriter::resume(Manifest manifest) {
  // The last server may have ended between renaming a file and syncing its folder.
  folder_.make_log_folder();
  if (folder_.has_manifest()) folder_.files().sync_folder(settings_.log_folder);
  std::unique_ptr<File> file;
  if (manifest.increments.empty()) {
    manifest.increments = {folder_.next_increment(manifest)};
    file = folder_.files().open(folder_.log_path(manifest.increments.back().name), FileSystem::Mode::kCreate);
  } else {
    file = folder_.files().open(folder_.log_path(manifest.increments.back().name), FileSystem::Mode::kAppend);
  }
  if (const Manifest stored = folder_.read_manifest(); !stored.is_ours || stored.to_text() != manifest.to_text()) {
    folder_.write_manifest(manifest);
  }
  measure(manifest);
  writer_.continue_in(std::move(file));
}

bool LogRewriter::is_wanted() const {
  return scheduled_ || (writer_.state() == LogWriter::State::kStale && history_.may_retry());
}

bool LogRewriter::has_outgrown_base() const {
  if (writer_.state() != LogWriter::State::kLive || writer_.failure() || !history_.may_retry()) return false;
  const uint64_t bytes = log_bytes();
  const auto percent = static_cast<uint64_t>(settings_.rewrite_growth_percent);
  return percent != 0 && bytes > static_cast<uint64_t>(settings_.rewrite_least_bytes) && bytes > base_bytes_ &&
         (bytes - base_bytes_) * 100 / std::max<uint64_t>(base_bytes_, 1) >= percent;
}

void LogRewriter::start() {
  if (auto outcome = BackgroundJob::attempt([this] { switch_increment(); })) return finish(std::move(outcome));
  engine_.log.notice("Background rewrite of the log started");
  job_.start({[this] { write_base(); }, [this](const BackgroundJob::Outcome& outcome) { finish(outcome); }});
}

void LogRewriter::run_in_foreground() {
  cancel();
  finish(BackgroundJob::attempt([this] {
    switch_increment();
    write_base();
  }));
  if (last_outcome_) throw std::runtime_error(*last_outcome_);
}

void LogRewriter::cancel() {
  if (!is_running()) return;
  job_.cancel();
  history_.cancel();
  discard_replacement(folder_.files(), settings_.log_folder, base_.name);
}

void LogRewriter::switch_increment() {
  scheduled_ = false;
  history_.begin();
  increment_.reset();
  folder_.claim();
  writer_.flush();
  // What could not be written will be in the base.
  if (writer_.failure() || writer_.state() == LogWriter::State::kStarting) writer_.abandon();

  Manifest manifest = folder_.read_manifest();
  if (!folder_.has_manifest()) {
    // Even an empty one, because files without a manifest would look like a log that has lost it.
    folder_.make_log_folder();
    folder_.write_manifest(manifest);
  }
  base_ = folder_.next_base(manifest);
  if (writer_.state() == LogWriter::State::kOff) return;
  increment_ = folder_.next_increment(manifest);
  auto file = folder_.files().open(folder_.log_path(increment_->name), FileSystem::Mode::kCreate);
  if (writer_.state() == LogWriter::State::kLive) {
    manifest.increments.push_back(*increment_);
    folder_.write_manifest(manifest);
  }
  writer_.continue_in(std::move(file));
}

void LogRewriter::write_base() const {
  replace_file(folder_.files(), settings_.log_folder, base_.name, [this](ByteSink& sink) {
    write_snapshot(engine_, sink, {{{"aof-base", "1"}}, settings_.compress});
  });
}

void LogRewriter::install_base() {
  Manifest manifest = folder_.read_manifest();
  manifest.base = base_;
  manifest.increments.clear();
  if (increment_) manifest.increments.push_back(*increment_);
  if (writer_.state() != LogWriter::State::kLive) {
    // A save may have failed between renaming the snapshot and syncing its name.
    folder_.files().sync_folder(".");
    manifest.links.clear();
    if (const auto id = folder_.snapshot_id(); id && folder_.knows(*id)) manifest.links.push_back({*id});
  }
  folder_.write_manifest(manifest);
  measure(manifest);
  if (writer_.state() == LogWriter::State::kStarting) writer_.go_live();
  folder_.remove_superseded(manifest);
}

void LogRewriter::finish(BackgroundJob::Outcome outcome) {
  using enum LogWriter::State;
  if (!outcome) outcome = BackgroundJob::attempt([this] { install_base(); });
  const bool is_needed = writer_.state() == kStale || writer_.state() == kStarting;
  // Each failed rewrite of a live log leaves one more increment, and nothing is waiting for it.
  history_.end(!outcome, is_needed ? 5'000 : 600'000);
  last_outcome_ = outcome;
  if (!outcome) return engine_.log.notice("The log has been rewritten");
  engine_.log.warning("Rewriting the log failed: " + *outcome);
  if (is_needed) writer_.abandon_for(*outcome);
}

void LogRewriter::measure(const Manifest& manifest) {
  measured_bytes_ = static_cast<uint64_t>(folder_.mark_of(manifest).bytes);
  written_when_measured_ = writer_.written_bytes();
  base_bytes_ = manifest.base ? folder_.size_of(folder_.log_path(manifest.base->name)) : 0;
}

void LogRewriter::write_info(InfoWriter& info) const {
  const bool enabled = writer_.state() != LogWriter::State::kOff;
  info.field("aof_enabled", enabled);
  info.field("aof_rewrite_in_progress", is_running());
  info.field("aof_rewrite_scheduled", scheduled_ || writer_.state() == LogWriter::State::kStale);
  info.field("aof_last_rewrite_time_sec", history_.last_seconds());
  info.field("aof_current_rewrite_time_sec", history_.running_seconds());
  info.field("aof_last_bgrewrite_status", history_.has_failed() ? "err" : "ok");
  info.field("aof_rewrites", history_.runs);
  info.field("aof_rewrites_consecutive_failures", history_.failures_in_a_row());
  info.field("aof_last_write_status", writer_.failure() ? "err" : "ok");
  if (!enabled) return;
  info.field("aof_current_size", log_bytes());
  info.field("aof_base_size", base_bytes_);
  info.field("aof_pending_rewrite", scheduled_);
  info.field("aof_buffer_length", writer_.unwritten_bytes());
  info.field("aof_pending_bio_fsync", writer_.is_syncing());
}

}  // namespace perigee
