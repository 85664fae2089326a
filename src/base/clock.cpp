#include "base/clock.h"

#include <algorithm>
#include <chrono>

namespace perigee {

void Clock::refresh() {
  now_us_ = frozen_at_us_ ? *frozen_at_us_ : system_time_us() + offset_us_;
  now_ms_ = now_us_ / 1000;
}

void Clock::freeze() { frozen_at_us_ = now_us_; }

void Clock::release() {
  frozen_at_us_.reset();
  set_us(now_us_);
}

void Clock::set_us(int64_t unix_us) {
  if (frozen_at_us_) frozen_at_us_ = unix_us;
  offset_us_ = unix_us - system_time_us();
  refresh();
}

int64_t system_time_us() { return std::chrono::system_clock::now().time_since_epoch() / std::chrono::microseconds(1); }

int64_t monotonic_us() { return std::chrono::steady_clock::now().time_since_epoch() / std::chrono::microseconds(1); }

int64_t Stopwatch::monotonic_ns() {
  return std::chrono::steady_clock::now().time_since_epoch() / std::chrono::nanoseconds(1);
}

Stopwatch::Stopwatch() : origin_ns_(monotonic_ns()), origin_ticks_(now()) {
  // Long enough for a first rate within about a percent.
  constexpr int64_t kFirstSampleNs = 20'000;
  while (monotonic_ns() - origin_ns_ < kFirstSampleNs) {
  }
  calibrate();
}

Stopwatch::Ticks Stopwatch::from_us(int64_t us) const {
  return static_cast<Ticks>(std::min(static_cast<double>(us) * ticks_per_us_, 0x1p63));
}

void Stopwatch::calibrate() {
  const auto elapsed_ns = static_cast<double>(monotonic_ns() - origin_ns_);
  const Ticks elapsed = between(origin_ticks_, now());
  if (elapsed > 0) ticks_per_us_ = static_cast<double>(elapsed) * 1000 / elapsed_ns;
}

}  // namespace perigee
