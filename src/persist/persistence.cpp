#include "persist/persistence.h"

#include "engine/info.h"
#include "engine/settings.h"
#include "engine/slow_log.h"
#include "persist/commands/commands.h"
#include "persist/log/replay.h"

namespace perigee {
namespace {

constexpr std::string_view kSavesAreFailing =
    "MISCONF Redis is configured to save RDB snapshots, but it's currently unable to persist to disk. Commands that "
    "may modify the data set are disabled, because this instance is configured to report errors during writes if RDB "
    "snapshotting fails (stop-writes-on-bgsave-error option). Please check the Redis logs for details about the RDB "
    "error.";

// No client sent those commands.
void forget_replayed_commands(Engine& engine) {
  for (CommandEntry& command : engine.commands.all()) command.stats = {};
  engine.stats = {};
  engine.store.stats = {};
  engine.slow_log().items.clear();
}

}  // namespace

Persistence::Persistence(Engine& engine)
    : engine_(engine),
      folder_(engine, settings_),
      job_(engine),
      log_(engine, settings_),
      rewriter_(engine, settings_, folder_, log_, job_),
      saver_(engine, settings_, folder_, log_, job_) {
  add_persistence_settings(engine.settings(), settings_, [this] { apply_settings(); });
  add_save_commands(engine.commands, *this);
  add_dump_commands(engine.commands, *this);
  add_migrate_command(engine.commands, *this);
  add_debug_command(engine.commands, *this);
  add_info();
}

void Persistence::start() {
  choose_defaults();
  if (!engine_.identity.test_mode) {
    recovered_ = recover(engine_, settings_, folder_);
    engine_.executor.release_effects();
    forget_replayed_commands(engine_);
    if (settings_.log_enabled) open_log();
  }
  saver_.count_from_now();
}

void Persistence::choose_defaults() {
  if (engine_.identity.test_mode) {
    settings_.save_rules.clear();
    settings_.log_enabled = false;
  }
  // People write `save ""` to mean nothing on disk, since in Redis the log is off by default.
  if (settings_.save_rules.empty() && !engine_.settings().find("appendonly")->given) settings_.log_enabled = false;
}

// In the foreground, so that the first write is as safe as any other.
void Persistence::open_log() {
  try {
    if (recovered_.log) return rewriter_.resume(*recovered_.log);
    log_.abandon();
    rewriter_.run_in_foreground();
    rewriter_.reset_statistics();
    if (recovered_.is_from_single_file_log) {
      folder_.set_aside(settings_.log_name, concat("has been converted into ", settings_.log_folder));
    }
  } catch (const std::exception& error) {
    throw std::runtime_error(concat(error.what(),
                                    ". The log needs a folder that it can write to: choose one with "
                                    "--dir, or run without persistence (--save \"\")."));
  }
}

void Persistence::apply_settings() {
  if (settings_.keeps_data()) {
    if (const auto refusal = BackgroundJob::attempt([this] { folder_.claim(); })) throw SettingError(*refusal);
  }
  if (settings_.log_enabled != (log_.state() != LogWriter::State::kOff)) {
    rewriter_.cancel();
    settings_.log_enabled ? log_.abandon() : log_.stop();
    engine_.host.request_turn();
  }
  review_failures();
}

void Persistence::restart_log() {
  if (log_.state() == LogWriter::State::kOff) return;
  log_.flush();
  log_.abandon();
  rewriter_.cancel();
  engine_.host.request_turn();
}

// Keys that are due stay, so that the feed hears of their deletion.
void Persistence::reload_snapshot() {
  recovered_ = load_snapshot_file(engine_, settings_, folder_, ExpiredKeys::kKeep);
}

void Persistence::reload_log() {
  flush_log();
  if (log_.state() != LogWriter::State::kLive || log_.failure()) throw std::runtime_error("the log is not up to date");
  install_snapshot(engine_, {});
  replay_log(engine_, folder_, LogPaths::of(folder_.read_manifest(), folder_));
}

void Persistence::tick() {
  flush_log();
  job_.poll();
  if (!job_.is_running() && !is_stopping_) {
    if (saver_.is_due()) saver_.schedule();
    if (rewriter_.has_outgrown_base()) rewriter_.schedule();
  }
  before_replies();
}

void Persistence::before_replies() {
  flush_log();
  start_waiting_job();
  review_failures();
}

void Persistence::flush_log() {
  log_.flush(job_.is_running());
  // A rewrite that began before the log went stale would end in a log with a gap.
  if (log_.state() == LogWriter::State::kStale) rewriter_.cancel();
}

void Persistence::start_waiting_job() {
  if (job_.is_running() || engine_.executor.is_running() || is_stopping_) return;
  if (saver_.is_scheduled()) {
    saver_.start();
  } else if (rewriter_.is_wanted()) {
    rewriter_.start();
  }
}

void Persistence::review_failures() {
  Conditions& conditions = engine_.conditions;
  if (const auto& failure = log_.failure()) {
    conditions.set(Conditions::kDiskFailure, true, "MISCONF Errors writing to the AOF file: " + *failure);
  } else {
    conditions.set(Conditions::kDiskFailure, saver_.stops_writes(), kSavesAreFailing);
  }
}

void Persistence::prepare_shutdown(const ShutdownRequest& request) {
  saver_.cancel();
  rewriter_.cancel();
  log_.flush_and_sync();
  if (log_.state() == LogWriter::State::kStarting) log_.abandon();
  if (log_.state() == LogWriter::State::kStale) rewriter_.run_in_foreground();
  if (request.save.value_or(!settings_.save_rules.empty()) && !engine_.identity.test_mode) saver_.run_in_foreground();
  is_stopping_ = true;
}

void Persistence::reset_statistics() {
  saver_.reset_statistics();
  rewriter_.reset_statistics();
  job_.fork_count = 0;
}

void Persistence::add_info() {
  engine_.info().add("Persistence", [this](InfoWriter& info) {
    info.field("loading", engine_.conditions.is_raised(Conditions::kLoadingData));
    info.field("async_loading", 0);
    saver_.write_info(info);
    info.field("rdb_last_load_keys_expired", recovered_.expired_keys);
    info.field("rdb_last_load_keys_loaded", recovered_.keys);
    rewriter_.write_info(info);
  });
  engine_.info().add("Stats", [this](InfoWriter& info) {
    info.field("latest_fork_usec", job_.latest_fork_us);
    info.field("total_forks", job_.fork_count);
  });
}

}  // namespace perigee
