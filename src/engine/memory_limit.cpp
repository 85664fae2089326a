#include "engine/memory_limit.h"

#include <algorithm>
#include <utility>

#include "engine/engine.h"
#include "engine/session.h"
#include "engine/tracking.h"

namespace perigee {

MemoryLimit::MemoryLimit(Engine& engine) : evictor(engine.store), engine_(engine) {}

void MemoryLimit::apply_settings() {
  engine_.conditions.set(Conditions::kMemoryLimited, most_bytes != 0);
  engine_.conditions.set(Conditions::kOutOfMemory, false);
  budget_us_ = kShortestSpellUs;
  measure();
}

size_t MemoryLimit::used() const { return sizeof(Engine) + engine_.store.bytes() + client_bytes_ + service_bytes_; }

void MemoryLimit::measure() {
  client_bytes_ = 0;
  service_bytes_ = engine_.tracking().bytes();
  for (const auto& [id, session] : engine_.sessions()) {
    // Evicting adds to a replica's output, so counting that would feed on itself.
    if (session->role != Session::Role::kReplica) client_bytes_ += session->memory();
  }
  for (const Service* service : engine_.services()) service_bytes_ += service->memory();
  peak_ = std::max(peak_, used());
}

// One command can write more than a short spell evicts. While the excess grows from spell to spell, they get longer.
void MemoryLimit::adjust_budget(bool is_behind) {
  const size_t used_before = std::exchange(used_when_behind_, is_behind ? used() : SIZE_MAX);
  if (!is_behind) {
    budget_us_ = std::max(budget_us_ / 2, kShortestSpellUs);
  } else if (used_when_behind_ > used_before) {
    budget_us_ *= 2;
  }
}

bool MemoryLimit::enforce() {
  const auto is_over = [this] { return most_bytes != 0 && used() > static_cast<size_t>(most_bytes); };
  // A replica leaves eviction to its primary, and a pause promises that the data will not change.
  bool can_evict = engine_.store.expiry_mode == ExpiryMode::kDelete;
  bool over = is_over() && !engine_.is_replica();
  if (over && can_evict) {
    const int64_t deadline = monotonic_us() + budget_us_;
    do {
      can_evict = evictor.evict_one();
      over = is_over();
    } while (over && can_evict && monotonic_us() < deadline);
    adjust_budget(over && can_evict);
    engine_.executor.release_effects();
  }
  engine_.conditions.set(Conditions::kOutOfMemory, over && !can_evict, errors::kOutOfMemory);
  return over && can_evict;
}

}  // namespace perigee
