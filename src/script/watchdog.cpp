#include "script/watchdog.h"

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace perigee::script {

struct Watchdog::Thread {
  std::mutex mutex;
  std::condition_variable changed;
  bool stopping = false;
  std::thread thread;
};

Watchdog::Watchdog(std::function<void()> bark) : bark_(std::move(bark)), thread_(std::make_unique<Thread>()) {
  thread_->thread = std::thread([this] { keep_watch(); });
}

Watchdog::~Watchdog() {
  {
    const std::lock_guard lock(thread_->mutex);
    thread_->stopping = true;
  }
  thread_->changed.notify_one();
  thread_->thread.join();
}

void Watchdog::set_awake(bool awake) {
  const std::lock_guard lock(thread_->mutex);
  awake_ = awake;
  thread_->changed.notify_one();
}

void Watchdog::keep_watch() {
  constexpr std::chrono::milliseconds kPeriod(10);
  std::unique_lock lock(thread_->mutex);
  for (uint64_t last_seen = 0; !thread_->stopping;) {
    const uint64_t seen = watched_.load(std::memory_order_relaxed);
    if (seen != 0 && seen == last_seen) bark_();
    last_seen = seen;
    if (awake_) {
      thread_->changed.wait_for(lock, kPeriod);
    } else {
      thread_->changed.wait(lock);
    }
  }
}

}  // namespace perigee::script
