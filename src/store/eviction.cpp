#include "store/eviction.h"

#include <algorithm>

#include "store/key_writer.h"

namespace perigee {

void Evictor::set_policy(EvictionPolicy policy) {
  policy_ = policy;
  store_.access.counts_frequency = policy == EvictionPolicy::kVolatileLfu || policy == EvictionPolicy::kAllKeysLfu;
  pool_.clear();
}

size_t Evictor::population(const Database& db) const {
  return volatile_only() ? db.keyspace().expiring() : db.keyspace().size();
}

// In proportion to the keys that each could give up.
Database* Evictor::random_database() {
  size_t total = 0;
  for (int i = 0; i < store_.database_count(); ++i) total += population(store_.database(i));
  if (total == 0) return nullptr;
  int index = 0;
  for (size_t draw = store_.random.below(total); draw >= population(store_.database(index)); ++index) {
    draw -= population(store_.database(index));
  }
  return &store_.database(index);
}

const Entry* Evictor::random_entry(const Database& db) {
  const auto& table = db.keyspace().table();
  return volatile_only() ? table.random_starred(store_.random) : table.random_node(store_.random);
}

// The higher, the sooner it should go.
int64_t Evictor::merit(const Entry& entry) {
  switch (policy_) {
    case EvictionPolicy::kVolatileLru:
    case EvictionPolicy::kAllKeysLru: return store_.access.idle_seconds(entry);
    case EvictionPolicy::kVolatileLfu:
    case EvictionPolicy::kAllKeysLfu: return -store_.access.frequency(entry);
    case EvictionPolicy::kVolatileTtl: return -entry.expiry().value_or(0);
    default: return 0;
  }
}

void Evictor::consider(const Database& db, const Entry& entry) {
  constexpr size_t kPoolSize = 16;
  const int64_t score = merit(entry);
  if (pool_.size() == kPoolSize) {
    if (score <= pool_.front().merit) return;
    pool_.erase(pool_.begin());
  }
  const auto place =
      std::find_if(pool_.begin(), pool_.end(), [&](const Candidate& other) { return other.merit > score; });
  pool_.insert(place, {score, db.index(), std::string(entry.key())});
}

bool Evictor::evict_one() {
  if (policy_ == EvictionPolicy::kNone) return false;
  const bool at_random = policy_ == EvictionPolicy::kVolatileRandom || policy_ == EvictionPolicy::kAllKeysRandom;
  while (const Database* const sampled = random_database()) {
    for (int64_t i = 0; i < (at_random ? 1 : samples); ++i) consider(*sampled, *random_entry(*sampled));
    while (!pool_.empty()) {
      const Candidate best = std::move(pool_.back());
      pool_.pop_back();
      Database& db = store_.database(best.db);
      const Entry* const entry = db.keyspace().table().find(best.key);
      // Since it was sampled, the key may have gone, lost its expiry, or been used.
      if (entry == nullptr || (volatile_only() && !entry->has_expiry()) || merit(*entry) < best.merit) continue;
      KeyWriter::lapse(db, *entry, EventClass::kEvicted);
      store_.feed.commit();
      return true;
    }
  }
  return false;
}

}  // namespace perigee
