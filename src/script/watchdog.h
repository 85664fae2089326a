#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>

namespace perigee::script {

// A thread that looks in a hundred times a second, and barks each time that it finds the same run still going. A run
// pays two stores for this. All these functions belong to the executor's thread.
class Watchdog {
 public:
  // `bark` is called on the other thread, and may come just after the run has ended.
  explicit Watchdog(std::function<void()> bark);
  ~Watchdog();

  // `run` is above zero, and differs from the last.
  void watch(uint64_t run) {
    if (!awake_) [[unlikely]]
      set_awake(true);
    watched_.store(run, std::memory_order_relaxed);
  }
  void release() { watched_.store(0, std::memory_order_relaxed); }

  // Stops the thread from waking until the next watch().
  void sleep() {
    if (awake_) set_awake(false);
  }

 private:
  struct Thread;

  void set_awake(bool awake);
  void keep_watch();

  std::atomic<uint64_t> watched_ = 0;
  bool awake_ = false;  // written under the thread's mutex
  std::function<void()> bark_;
  std::unique_ptr<Thread> thread_;
};

}  // namespace perigee::script
