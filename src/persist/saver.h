#pragma once

#include <functional>

#include "persist/background_job.h"
#include "persist/data_folder.h"
#include "persist/job_history.h"
#include "persist/log/log_writer.h"
#include "persist/rdb/snapshot.h"

namespace perigee {

class InfoWriter;

// Writes the snapshot file, on demand and by the `save` rules.
class Saver {
 public:
  Saver(Engine& engine, const PersistenceSettings& settings, DataFolder& folder, LogWriter& log, BackgroundJob& job)
      : engine_(engine), settings_(settings), folder_(folder), log_(log), job_(job) {}

  // The rules count changes and time from here.
  void count_from_now();

  bool is_running() const { return history_.is_running(); }
  bool is_scheduled() const { return scheduled_; }
  void schedule() { scheduled_ = true; }
  bool is_due() const;
  bool stops_writes() const;

  // These two need the data to be between commands. The first needs the job to be free; the second throws if it fails.
  void start();
  void run_in_foreground();
  void cancel();

  int64_t last_save_seconds() const { return last_save_ms_ / 1000; }
  void reset_statistics() { history_.runs = 0; }
  void write_info(InfoWriter& info) const;

  // Asked at the moment of each snapshot: for replication's id and offset.
  std::function<AuxFields()> extra_aux;

 private:
  void prepare();
  std::optional<SnapshotLink> link_to_log(const std::string& id);
  void write() const;
  void finish(const BackgroundJob::Outcome& outcome);

  Engine& engine_;
  const PersistenceSettings& settings_;
  DataFolder& folder_;
  LogWriter& log_;
  BackgroundJob& job_;

  JobHistory history_;
  bool scheduled_ = false;
  bool background_failed_ = false;
  UnixMs last_save_ms_ = 0;
  int64_t rules_start_ms_ = 0;  // monotonic
  uint64_t saved_changes_ = 0;

  // Of the save that is running.
  std::optional<SnapshotLink> link_;
  SnapshotOptions options_;
  uint64_t changes_at_start_ = 0;
};

}  // namespace perigee
