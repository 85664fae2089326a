#pragma once

#include <cstdint>

#include "store/eviction.h"

namespace perigee {

class Engine;

// Counts the server's memory, and keeps it under maxmemory.
class MemoryLimit {
 public:
  explicit MemoryLimit(Engine& engine);

  int64_t most_bytes = 0;  // zero for no limit
  Evictor evictor;
  // After most_bytes has changed.
  void apply_settings();

  // The data is counted exactly. The rest is as of the last measure().
  size_t used() const;
  size_t peak() const { return peak_; }
  size_t client_bytes() const { return client_bytes_; }
  size_t service_bytes() const { return service_bytes_; }
  void measure();

  // Evicts for a short while, and raises or lowers Conditions::kOutOfMemory. True if there is more to evict.
  bool enforce();

 private:
  static constexpr int64_t kShortestSpellUs = 500;

  void adjust_budget(bool is_behind);

  Engine& engine_;
  int64_t budget_us_ = kShortestSpellUs;
  size_t used_when_behind_ = SIZE_MAX;
  size_t client_bytes_ = 0;
  size_t service_bytes_ = 0;
  size_t peak_ = 0;
};

}  // namespace perigee
