#pragma once

#include <memory>
#include <optional>
#include <string>

#include "engine/engine.h"
#include "persist/log/syncer.h"
#include "persist/persistence_settings.h"

namespace perigee {

// Moves the feed into the log's newest file, one write for each turn of the event loop, and knows which writes may be
// acknowledged. Positions are those of the feed's log stream.
class LogWriter {
 public:
  enum class State : uint8_t {
    kOff,
    kStale,     // the files no longer lead to the data in memory: only a rewrite will do, and the feed is dropped
    kStarting,  // that rewrite is running, and the feed goes to a file that will count once it is done
    kLive,
  };

  LogWriter(Engine& engine, const PersistenceSettings& settings);
  ~LogWriter() { stop(); }

  State state() const { return state_; }
  // Why writes are not reaching the disk. Meanwhile none is acknowledged.
  const std::optional<std::string>& failure() const { return failure_; }

  bool may_acknowledge(uint64_t position) const { return position <= acknowledged_ || state_ == State::kOff; }
  // Everything up to here would survive a loss of power.
  uint64_t synced_position() const;
  bool is_syncing() const { return state_ == State::kLive && synced_position() < sync_requested_; }
  size_t unwritten_bytes() const { return feed_.committed().size(); }
  uint64_t written_bytes() const { return written_bytes_; }

  // Writes what has been committed, and has it synced as the policy says. Safe while a script is running.
  void flush(bool child_is_running = false);
  // Likewise, but syncs whatever the policy, and waits.
  void flush_and_sync();

  // The feed goes to this file from now on. A stale log is then starting, and any other is live.
  void continue_in(std::unique_ptr<File> file);
  // The rewrite that a starting log was waiting for is on the disk.
  void go_live();
  // Turns the log on, if need be, and makes it stale.
  void abandon();
  void abandon_for(std::string_view failure);
  void stop();

 private:
  uint64_t written_position() const { return feed_.position() - unwritten_bytes(); }
  void write();
  void request_sync();
  void fail(std::string_view reason);
  void recover();

  Engine& engine_;
  const PersistenceSettings& settings_;
  FeedStream& feed_;
  State state_ = State::kOff;
  std::shared_ptr<File> file_;
  std::optional<std::string> failure_;
  uint64_t written_bytes_ = 0;
  uint64_t acknowledged_ = 0;
  uint64_t file_start_ = 0;
  // What a base holds, or what was synced before the log went stale.
  uint64_t settled_ = 0;
  uint64_t sync_requested_ = 0;
  int64_t next_sync_at_ms_ = 0;
  Syncer syncer_;
};

}  // namespace perigee
