#pragma once

// A full sync's snapshot, from its first byte until it can be installed. It is spooled as it arrives, and then read on
// a thread of its own, so the server goes on answering from its old data throughout.

#include <future>
#include <thread>

#include "replication/node.h"
#include "replication/spool.h"

namespace perigee::replication {

class IncomingSnapshot {
 public:
  // `heading` is the line that announces it: "$" and either its size, or "EOF:" and the mark that will follow it.
  // This and every other function throws std::runtime_error.
  IncomingSnapshot(Node& node, std::string_view heading);

  // Takes its bytes from the front of `input`. True once they have all come; the server is given a turn when they have
  // also been read.
  bool take(Buffer& input);
  bool is_read() const;
  StagedData release() { return staged_.get(); }

  // Negative if the primary did not say.
  int64_t size() const { return size_; }
  int64_t received() const { return received_; }

 private:
  void start_reading();

  Node& node_;
  std::shared_ptr<Spool> spool_;
  int64_t size_ = -1;
  int64_t received_ = 0;
  std::string end_mark_;
  std::future<StagedData> staged_;
  std::jthread reader_;
};

}  // namespace perigee::replication
