#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "persist/file/descriptor.h"

namespace perigee {

class Engine;

// Work on a frozen copy of the data, in a forked child, one job at a time: a save, a rewrite, or a full sync.
class BackgroundJob {
 public:
  // Why it failed, if it did.
  using Outcome = std::optional<std::string>;

  struct Task {
    // Runs in the child, which has none of the other threads: it must not log, nor take any lock. It throws to fail.
    std::function<void()> work;
    // Runs in the server, from poll(). It may start another job.
    std::function<void(const Outcome&)> done;
    // The child closes every other descriptor.
    std::vector<int> descriptors;
  };

  explicit BackgroundJob(Engine& engine) : engine_(engine) {}
  ~BackgroundJob() { cancel(); }

  bool is_running() const { return child_ != 0; }
  // An embedded server must not fork its host, so there the whole task runs inside start(), and must not wait for the
  // event loop.
  bool forks() const;

  // Needs no job to be running, and no script or transaction to be half way through. If the fork fails, `done` hears of
  // it at once.
  void start(Task task);
  // Calls `done` if the child has ended. Persistence does this at every tick.
  void poll();
  // Kills the child. `done` is not called.
  void cancel();

  // Runs work in this process.
  static Outcome attempt(const std::function<void()>& work);

  uint64_t fork_count = 0;
  int64_t latest_fork_us = 0;

 private:
  void fork_for(Task& task);

  Engine& engine_;
  pid_t child_ = 0;
  Descriptor report_;
  std::function<void(const Outcome&)> done_;
};

}  // namespace perigee
