#pragma once

// Committed effects, as deterministic commands in RESP, for the log and for replicas. What one client command did
// forms a unit; a unit of several commands is wrapped in MULTI and EXEC, so that it is applied whole or not at all.

#include <cstdint>
#include <string_view>
#include <utility>

#include "base/buffer.h"
#include "resp/argv.h"

namespace perigee {

// One reader's copy of the feed. Nothing is written to it while it is detached.
class FeedStream {
 public:
  struct Savepoint {
    size_t open_bytes;
    size_t open_commands;
    int selected_db;
  };

  bool attached() const { return attached_; }

  // Whole units that the reader has yet to consume().
  std::string_view committed() const { return bytes_.view().substr(0, committed_); }
  void consume(size_t count);
  // How many bytes have ever been committed.
  uint64_t position() const { return position_; }

  // Makes the next command say its database, for a reader that starts a new file or a new replica here.
  void forget_selected_db() { selected_db_ = kUnknownDb; }

 private:
  friend class ChangeFeed;
  static constexpr int kUnknownDb = -2;

  void append(int db, Argv argv);
  void commit();
  Savepoint savepoint() const { return {bytes_.size() - committed_, open_commands_, selected_db_}; }
  void rollback(const Savepoint& savepoint);

  bool attached_ = false;
  Buffer bytes_;
  size_t committed_ = 0;
  size_t open_commands_ = 0;
  int selected_db_ = kUnknownDb;
  uint64_t position_ = 0;
};

class ChangeFeed {
 public:
  // The values are those of redis.set_repl.
  enum Targets : uint8_t { kNobody = 0, kLog = 1, kReplicas = 2, kEverybody = 3 };

  // For a command that means the same in every database.
  static constexpr int kAnyDb = -1;

  struct Savepoint {
    FeedStream::Savepoint log;
    FeedStream::Savepoint replicas;
  };

  FeedStream& log() { return log_; }
  FeedStream& replicas() { return replicas_; }

  // Detaching drops what the stream still holds.
  void set_attached(Targets stream, bool attached);
  bool has_readers() const { return attached_ != kNobody; }

  // Where commands go unless append() is told otherwise. A script may narrow it for its own run.
  Targets targets = kEverybody;

  void append(int db, Argv argv) { append(db, argv, targets); }
  void append(int db, Argv argv, Targets to) {
    if ((attached_ & to) != 0) append_to_streams(db, argv, to);
  }

  bool has_open_unit() const { return log_.open_commands_ + replicas_.open_commands_ != 0; }
  size_t open_bytes() const { return log_.savepoint().open_bytes + replicas_.savepoint().open_bytes; }
  void commit();

  // The data was replaced in a way that no command describes, so every replica has to start again.
  void note_gap() { has_gap_ = true; }
  bool take_gap() { return std::exchange(has_gap_, false); }

  Savepoint savepoint() const { return {log_.savepoint(), replicas_.savepoint()}; }
  void rollback(const Savepoint& savepoint);

 private:
  void append_to_streams(int db, Argv argv, Targets to);

  uint8_t attached_ = kNobody;
  bool has_gap_ = false;
  FeedStream log_;
  FeedStream replicas_;
};

}  // namespace perigee
