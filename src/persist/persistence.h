#pragma once

#include "engine/session.h"
#include "persist/background_job.h"
#include "persist/data_folder.h"
#include "persist/log/log_rewriter.h"
#include "persist/log/log_writer.h"
#include "persist/recovery.h"
#include "persist/saver.h"

namespace perigee {

// Keeps the data on disk: loads it at start-up, and then decides when the log is written and rewritten, and when a
// snapshot is saved.
class Persistence final : public Service {
 public:
  explicit Persistence(Engine& engine);

  const PersistenceSettings& settings() const { return settings_; }
  DataFolder& folder() { return folder_; }
  BackgroundJob& job() { return job_; }
  const LogWriter& log() const { return log_; }
  Saver& saver() { return saver_; }
  LogRewriter& rewriter() { return rewriter_; }
  // What start() found, or the last reload.
  const Recovered& recovered() const { return recovered_; }

  // After the data has been replaced without the feed, as by a full sync. The old log stays on the disk, as it is,
  // until a new one has been written in the background.
  void restart_log();

  // For DEBUG. They replace the data with what is on the disk, or throw.
  void reload_snapshot();
  void reload_log();

  void start() override;
  void tick() override;
  void before_replies() override;
  bool holds_replies(const Session& session) const override { return !log_.may_acknowledge(session.log_position); }
  void prepare_shutdown(const ShutdownRequest& request) override;
  void reset_statistics() override;

 private:
  void choose_defaults();
  void open_log();
  void apply_settings();
  void flush_log();
  void start_waiting_job();
  void review_failures();
  void add_info();

  Engine& engine_;
  PersistenceSettings settings_;
  DataFolder folder_;
  BackgroundJob job_;
  LogWriter log_;
  LogRewriter rewriter_;
  Saver saver_;
  Recovered recovered_;
  bool is_stopping_ = false;
};

}  // namespace perigee
