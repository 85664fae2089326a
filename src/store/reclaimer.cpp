#include "store/reclaimer.h"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace perigee {

struct Reclaimer::State {
  struct Job {
    std::shared_ptr<void> garbage;
    size_t objects;
  };

  void run(const std::stop_token& stop) {
    std::unique_lock lock(mutex);
    while (has_work.wait(lock, stop, [this] { return !jobs.empty(); })) {
      Job job = std::move(jobs.front());
      jobs.pop_front();
      lock.unlock();
      job.garbage.reset();
      freed += job.objects;
      pending -= job.objects;
      lock.lock();
    }
  }

  std::mutex mutex;
  std::condition_variable_any has_work;
  std::deque<Job> jobs;
  std::atomic<size_t> pending = 0;
  std::atomic<size_t> freed = 0;
  std::jthread thread;
};

Reclaimer::Reclaimer() : state_(std::make_unique<State>()) {}

Reclaimer::~Reclaimer() = default;

void Reclaimer::reclaim(std::shared_ptr<void> garbage, size_t objects) {
  State& state = *state_;
  if (!state.thread.joinable()) state.thread = std::jthread([&state](const std::stop_token& stop) { state.run(stop); });
  state.pending += objects;
  {
    const std::lock_guard lock(state.mutex);
    state.jobs.push_back({std::move(garbage), objects});
  }
  state.has_work.notify_one();
}

size_t Reclaimer::pending_objects() const { return state_->pending; }

size_t Reclaimer::freed_objects() const { return state_->freed; }

void Reclaimer::reset_freed_objects() { state_->freed = 0; }

}  // namespace perigee
