#include "store/reclaimer.h"

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "base/clock.h"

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

void Reclaimer::reclaim(OwnedEntry entry) {
  if (!entry->shed()) return reclaim(std::move(entry), 1);
  Pile pile{.objects = 1};
  pile.entries.push_back(std::move(entry));
  add(std::move(pile));
}

void Reclaimer::reclaim(std::unique_ptr<Keyspace> keyspace) {
  const size_t keys = keyspace->size();
  add({.keyspace = std::move(keyspace), .objects = keys});
}

void Reclaimer::add(Pile pile) {
  // Beyond this, garbage is coming faster than slices can free it, and a stall is better than running out of memory.
  constexpr size_t kMostPiles = 4;
  const size_t objects = pile.objects;
  if (piles_.size() == kMostPiles) return reclaim(std::make_shared<Pile>(std::move(pile)), objects);
  piles_.push_back(std::move(pile));
  state_->pending += objects;
}

bool Reclaimer::shed(Pile& pile) {
  if (!pile.entries.empty()) {
    OwnedEntry& last = pile.entries.back();
    if (last->shed()) return true;
    if (is_large(*last)) reclaim(std::move(last), 0);
    pile.entries.pop_back();
    return true;
  }
  if (!pile.keyspace) return false;
  const bool has_more = pile.keyspace->shed([&pile](OwnedEntry entry) {
    if (entry->is_boxed()) pile.entries.push_back(std::move(entry));
  });
  if (!has_more) pile.keyspace.reset();
  return true;
}

bool Reclaimer::run(int64_t budget_us) {
  for (const int64_t deadline = monotonic_us() + budget_us; !piles_.empty() && monotonic_us() < deadline;) {
    if (shed(piles_.front())) continue;
    state_->freed += piles_.front().objects;
    state_->pending -= piles_.front().objects;
    piles_.pop_front();
  }
  return !piles_.empty();
}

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
