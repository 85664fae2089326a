#pragma once

#include <cstdint>

#include "base/clock.h"
#include "base/random.h"
#include "store/entry.h"

namespace perigee {

// Keeps an entry's 24 access bits, for eviction and OBJECT. They hold either the second of its last use or, under an
// LFU policy, the minute of its last use and a logarithmic count that decays.
class AccessTracker {
 public:
  AccessTracker(const Clock& clock, Random& random) : clock_(clock), random_(random) {}

  bool counts_frequency = false;
  int64_t lfu_log_factor = 10;
  int64_t lfu_decay_minutes = 1;

  void start(Entry& entry) const {
    counts_frequency ? set_frequency(entry, kFirstFrequency) : entry.set_access(second());
  }
  void touch(Entry& entry) { counts_frequency ? count_use(entry) : entry.set_access(second()); }

  int64_t idle_seconds(const Entry& entry) const;
  void set_idle_seconds(Entry& entry, int64_t seconds) const;
  uint8_t frequency(const Entry& entry) const;
  void set_frequency(Entry& entry, uint8_t frequency) const { entry.set_access(minute() << 8 | frequency); }

 private:
  // Above zero, so that a new key is not the first to be evicted.
  static constexpr uint8_t kFirstFrequency = 5;
  static constexpr uint32_t kSecondMask = (1 << 24) - 1;

  uint32_t second() const { return static_cast<uint32_t>(static_cast<uint64_t>(clock_.now_ms()) / 1000) & kSecondMask; }
  uint32_t minute() const { return static_cast<uint16_t>(clock_.now_ms() / 60'000); }
  void count_use(Entry& entry);

  const Clock& clock_;
  Random& random_;
};

}  // namespace perigee
