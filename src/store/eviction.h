#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "store/store.h"

namespace perigee {

// In the order of the names of maxmemory-policy.
enum class EvictionPolicy : uint8_t {
  kVolatileLru,
  kVolatileLfu,
  kVolatileRandom,
  kVolatileTtl,
  kAllKeysLru,
  kAllKeysLfu,
  kAllKeysRandom,
  kNone,
};

// Chooses keys to evict, by sampling. The best candidates of earlier samples are remembered, which brings a sample of
// five close to the true order.
class Evictor {
 public:
  explicit Evictor(Store& store) : store_(store) {}

  EvictionPolicy policy() const { return policy_; }
  void set_policy(EvictionPolicy policy);
  int64_t samples = 5;

  // False if the policy allows no key to go. The deletion is its own unit of the feed.
  bool evict_one();

 private:
  struct Candidate {
    int64_t merit;
    int db;
    std::string key;
  };

  bool volatile_only() const { return policy_ <= EvictionPolicy::kVolatileTtl; }
  size_t population(const Database& db) const;
  Database* random_database();
  const Entry* random_entry(const Database& db);
  int64_t merit(const Entry& entry);
  void consider(const Database& db, const Entry& entry);

  Store& store_;
  EvictionPolicy policy_ = EvictionPolicy::kNone;
  std::vector<Candidate> pool_;  // the best last
};

}  // namespace perigee
