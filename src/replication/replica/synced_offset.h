#pragma once

#include <deque>

#include "persist/persistence.h"
#include "replication/node.h"

namespace perigee::replication {

// How much of a primary's stream would survive a loss of power here, for its WAITAOF. The log is written in this
// server's own words, so its positions have to be matched with the stream's offsets.
class SyncedOffset {
 public:
  // Negative if none would.
  Offset get() const { return synced_; }

  // Once each turn. True if it has advanced.
  bool update(const Node& node) {
    const LogWriter& log = node.persistence.log();
    if (log.state() != LogWriter::State::kLive) {
      waiting_.clear();
      return false;
    }
    const Mark now{node.engine.store.feed.log().position(), node.history.offset()};
    if (now.offset > (waiting_.empty() ? synced_ : waiting_.back().offset)) {
      if (waiting_.size() == kMostWaiting) waiting_.pop_back();
      waiting_.push_back(now);
    }
    const Offset before = synced_;
    for (; !waiting_.empty() && waiting_.front().position <= log.synced_position(); waiting_.pop_front())
      synced_ = waiting_.front().offset;
    return synced_ != before;
  }

 private:
  struct Mark {
    uint64_t position;
    Offset offset;
  };

  // Under `appendfsync no`, nothing is ever known to be synced.
  static constexpr size_t kMostWaiting = 4096;

  std::deque<Mark> waiting_;
  Offset synced_ = -1;
};

}  // namespace perigee::replication
