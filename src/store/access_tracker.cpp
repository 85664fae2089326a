#include "store/access_tracker.h"

#include <algorithm>

namespace perigee {

int64_t AccessTracker::idle_seconds(const Entry& entry) const { return (second() - entry.access()) & kSecondMask; }

void AccessTracker::set_idle_seconds(Entry& entry, int64_t seconds) const {
  entry.set_access((second() - static_cast<uint32_t>(std::min<int64_t>(seconds, kSecondMask))) & kSecondMask);
}

uint8_t AccessTracker::frequency(const Entry& entry) const {
  const auto idle_minutes = static_cast<uint16_t>(minute() - (entry.access() >> 8));
  const int64_t decay = lfu_decay_minutes != 0 ? idle_minutes / lfu_decay_minutes : 0;
  return static_cast<uint8_t>(std::max<int64_t>((entry.access() & 0xFF) - decay, 0));
}

void AccessTracker::count_use(Entry& entry) {
  uint8_t count = frequency(entry);
  const auto odds = static_cast<uint64_t>(std::max(count - kFirstFrequency, 0) * lfu_log_factor + 1);
  if (count != UINT8_MAX && random_.below(odds) == 0) ++count;
  set_frequency(entry, count);
}

}  // namespace perigee
