#include "engine/metrics.h"

namespace perigee {

void Metrics::sample(int64_t now_us) {
  constexpr size_t kMostSamples = 16;
  samples_.push_back({now_us, stats_.commands, stats_.input_bytes, stats_.output_bytes});
  if (samples_.size() > kMostSamples) samples_.pop_front();
}

Metrics::Rates Metrics::rates() const {
  if (samples_.empty() || samples_.back().at_us == samples_.front().at_us) return {};
  const Sample& first = samples_.front();
  const Sample& last = samples_.back();
  const auto rate = [&](uint64_t Sample::*counter) {
    return static_cast<double>(last.*counter - first.*counter) * 1e6 / static_cast<double>(last.at_us - first.at_us);
  };
  return {rate(&Sample::commands), rate(&Sample::input_bytes), rate(&Sample::output_bytes)};
}

}  // namespace perigee
