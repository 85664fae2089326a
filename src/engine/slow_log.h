#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "base/string_map.h"
#include "engine/context.h"

namespace perigee {

// What took long: commands for SLOWLOG, and events of any kind for LATENCY.
class SlowLog {
 public:
  struct Item {
    int64_t id;
    int64_t unix_seconds;
    int64_t duration_us;
    std::vector<std::string> words;
    std::string address;
    std::string client_name;
  };

  struct Spike {
    int64_t unix_seconds;
    int64_t duration_ms;
  };

  struct SpikeHistory {
    std::deque<Spike> recent;  // oldest first
    int64_t worst_ms = 0;
  };

  explicit SlowLog(const Stopwatch& stopwatch) : stopwatch_(stopwatch) { apply_settings(); }

  int64_t slower_than_us = 10'000;  // negative for never
  int64_t most_items = 128;
  int64_t most_words = 32;
  int64_t longest_word = 128;
  int64_t spike_threshold_ms = 0;  // zero for never
  // After the settings, or the stopwatch's rate, have changed.
  void apply_settings();

  // Shorter commands are of no interest to record().
  Stopwatch::Ticks threshold_ticks() const { return threshold_ticks_; }
  void record(const Context& ctx, Stopwatch::Ticks took);
  void record_spike(std::string_view event, int64_t duration_us);

  std::deque<Item> items;  // newest first
  StringMap<SpikeHistory> spikes;

 private:
  const Stopwatch& stopwatch_;
  Stopwatch::Ticks threshold_ticks_ = 0;
  int64_t next_id_ = 0;
};

}  // namespace perigee
