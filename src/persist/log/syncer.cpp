#include "persist/log/syncer.h"

#include <utility>

namespace perigee {

Syncer::~Syncer() {
  if (!thread_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void Syncer::request(std::shared_ptr<File> file, uint64_t position) {
  if (!thread_.joinable()) thread_ = std::thread([this] { run(); });
  {
    const std::lock_guard lock(mutex_);
    if (!queue_.empty() && queue_.back().file == file) queue_.pop_back();
    queue_.push_back({std::move(file), position});
  }
  changed_.notify_all();
}

void Syncer::wait() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return queue_.empty() && !syncing_; });
}

void Syncer::forget_failure() {
  wait();
  failure_ = 0;
}

void Syncer::run() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] { return stopping_ || !queue_.empty(); });
    if (queue_.empty()) return;
    Request next = std::move(queue_.front());
    queue_.pop_front();
    syncing_ = true;
    lock.unlock();
    // Let go of the file outside the lock: closing one that was deleted can take long.
    sync(std::exchange(next, {}));
    lock.lock();
    syncing_ = false;
    changed_.notify_all();
  }
}

void Syncer::sync(const Request& request) {
  try {
    request.file->sync();
    if (failure_ == 0) synced_position_ = request.position;
  } catch (const std::system_error& error) {
    failure_ = error.code().value();
  }
  host_.request_turn();
}

}  // namespace perigee
