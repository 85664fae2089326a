#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <string_view>

#include "base/clock.h"
#include "base/string_map.h"

namespace perigee {

// Counts durations in buckets, four to each doubling.
class Histogram {
 public:
  void add(Stopwatch::Ticks ticks) {
    const Stopwatch::Ticks value = ticks | 4;
    const auto top_bit = static_cast<unsigned>(63 - std::countl_zero(value));
    ++counts_[top_bit * 4 + ((value >> (top_bit - 2)) & 3)];
  }

  // Visits (the bucket's upper bound, its count) for each that is not empty, shortest first.
  void for_each(const auto& visit) const {
    for (size_t i = 0; i < counts_.size(); ++i) {
      if (counts_[i] != 0) visit(Stopwatch::Ticks{5 + i % 4} << (i / 4 - 2), counts_[i]);
    }
  }

 private:
  std::array<uint64_t, 64 * 4> counts_{};
};

struct CommandStats {
  uint64_t calls = 0;
  uint64_t rejected = 0;
  uint64_t failed = 0;
  Stopwatch::Ticks ticks = 0;
  std::unique_ptr<Histogram> histogram;  // made at the first call

  void count_call(Stopwatch::Ticks took) {
    ++calls;
    ticks += took;
    if (!histogram) [[unlikely]]
      histogram = std::make_unique<Histogram>();
    histogram->add(took);
  }
};

struct ServerStats {
  uint64_t commands = 0;
  uint64_t connections = 0;
  uint64_t rejected_connections = 0;
  uint64_t input_bytes = 0;
  uint64_t output_bytes = 0;
  uint64_t reads = 0;
  uint64_t writes = 0;
  uint64_t query_buffer_disconnections = 0;
  uint64_t output_buffer_disconnections = 0;
  uint64_t error_replies = 0;
  StringMap<uint64_t> errors_by_code;

  void count_error(std::string_view text);
};

}  // namespace perigee
