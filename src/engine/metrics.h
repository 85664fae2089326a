#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "engine/statistics.h"

namespace perigee {

// What INFO derives from the counters.
class Metrics {
 public:
  // Each second's worth, over about the last second and a half.
  struct Rates {
    double commands = 0;
    double input_bytes = 0;
    double output_bytes = 0;
  };

  explicit Metrics(const ServerStats& stats) : stats_(stats) {}

  bool reports_latency = true;
  std::vector<double> percentiles = {50, 99, 99.9};

  // At each tick.
  void sample(int64_t now_us);
  Rates rates() const;
  // When the counters go back to zero.
  void reset() { samples_.clear(); }

 private:
  struct Sample {
    int64_t at_us;
    uint64_t commands;
    uint64_t input_bytes;
    uint64_t output_bytes;
  };

  const ServerStats& stats_;
  std::deque<Sample> samples_;  // oldest first
};

}  // namespace perigee
