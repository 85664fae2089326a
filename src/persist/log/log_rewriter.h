#pragma once

#include "persist/background_job.h"
#include "persist/data_folder.h"
#include "persist/job_history.h"
#include "persist/log/log_writer.h"

namespace perigee {

class InfoWriter;

// Changes which files make up the log. A rewrite moves the writer on to a new increment, saves the data as of that
// moment as a new base, and then drops all that came before. The manifest changes in single steps, so a crash at any
// point leaves a whole log.
class LogRewriter {
 public:
  LogRewriter(Engine& engine, const PersistenceSettings& settings, DataFolder& folder, LogWriter& writer,
              BackgroundJob& job)
      : engine_(engine), settings_(settings), folder_(folder), writer_(writer), job_(job) {}

  // At start-up: goes on with a log that has been loaded, or is empty.
  void resume(Manifest manifest);

  bool is_running() const { return history_.is_running(); }
  // Whether a rewrite should start as soon as it can.
  bool is_wanted() const;
  bool has_outgrown_base() const;
  void schedule() { scheduled_ = true; }

  // These two need the data to be between commands. The first needs the job to be free; the second throws if it fails.
  void start();
  void run_in_foreground();
  void cancel();

  const BackgroundJob::Outcome& last_outcome() const { return last_outcome_; }
  void reset_statistics() { history_.runs = 0; }
  void write_info(InfoWriter& info) const;

 private:
  void switch_increment();
  void write_base() const;
  void install_base();
  void finish(BackgroundJob::Outcome outcome);
  void measure(const Manifest& manifest);
  uint64_t log_bytes() const { return measured_bytes_ + writer_.written_bytes() - written_when_measured_; }

  Engine& engine_;
  const PersistenceSettings& settings_;
  DataFolder& folder_;
  LogWriter& writer_;
  BackgroundJob& job_;

  JobHistory history_;
  BackgroundJob::Outcome last_outcome_;
  bool scheduled_ = false;
  // Of the rewrite that is running. A log that is off has no increment.
  LogFile base_;
  std::optional<LogFile> increment_;

  uint64_t base_bytes_ = 0;
  uint64_t measured_bytes_ = 0;
  uint64_t written_when_measured_ = 0;
};

}  // namespace perigee
