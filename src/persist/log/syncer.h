#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>

#include "engine/service.h"
#include "persist/file/file_system.h"

namespace perigee {

// Syncs the log's files on a thread of its own, which starts on first use. Requests that arrive during one sync share
// the next, and each sync that ends asks the host for a turn.
class Syncer {
 public:
  explicit Syncer(Host& host) : host_(host) {}
  // Finishes what was requested.
  ~Syncer();

  // `position` is where the feed stood after the last byte written to `file`.
  void request(std::shared_ptr<File> file, uint64_t position);
  void wait();

  uint64_t synced_position() const { return synced_position_; }
  // The kernel may drop what it failed to write, and report success the next time. So a failure stands, and the
  // position stays where it was, until forget_failure().
  std::error_code failure() const { return {failure_, std::generic_category()}; }
  void forget_failure();

 private:
  struct Request {
    std::shared_ptr<File> file;
    uint64_t position;
  };

  void run();
  void sync(const Request& request);

  Host& host_;
  std::atomic<uint64_t> synced_position_ = 0;
  std::atomic<int> failure_ = 0;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Request> queue_;
  bool syncing_ = false;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace perigee
