#pragma once

#include <cstdint>
#include <optional>

namespace perigee {

// Milliseconds since the Unix epoch.
using UnixMs = int64_t;

// The one clock that commands see: expiry, TIME, stream ids and blocking time-outs. It moves only at refresh(), so
// it stands still while a script or a transaction runs. Tests can freeze and move it.
class Clock {
 public:
  Clock() { refresh(); }

  UnixMs now_ms() const { return now_ms_; }
  int64_t now_us() const { return now_us_; }
  bool frozen() const { return frozen_at_us_.has_value(); }

  // A running clock gives a deadline the whole of its millisecond, so that nothing expires early. A frozen one moves
  // in exact steps: advance it by a key's time to live, and the key is gone.
  bool has_passed(UnixMs deadline) const { return deadline < now_ms_ + (frozen() ? 1 : 0); }

  void refresh();
  void freeze();
  // Runs on from the time that it shows.
  void release();
  // A frozen clock stays frozen, and a running one keeps running.
  void set_us(int64_t unix_us);

 private:
  int64_t now_us_ = 0;
  UnixMs now_ms_ = 0;
  int64_t offset_us_ = 0;
  std::optional<int64_t> frozen_at_us_;
};

// The system's time of day, which no test moves.
int64_t system_time_us();

// For limits and periodic work: never frozen and never backwards.
int64_t monotonic_us();
inline int64_t monotonic_ms() { return monotonic_us() / 1000; }

// Times commands with the processor's counter, at a fraction of the cost of monotonic_us().
class Stopwatch {
 public:
  using Ticks = uint64_t;

  Stopwatch();

  static Ticks now() {
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#else
    return static_cast<Ticks>(monotonic_ns());
#endif
  }

  // Zero if a move between processors made the counter step back.
  static Ticks between(Ticks start, Ticks end) { return end > start ? end - start : 0; }

  double to_us(Ticks ticks) const { return static_cast<double>(ticks) / ticks_per_us_; }
  Ticks from_us(int64_t us) const;

  // Refines the rate against the monotonic clock. The longer since construction, the better.
  void calibrate();

 private:
  static int64_t monotonic_ns();

  int64_t origin_ns_;
  Ticks origin_ticks_;
  double ticks_per_us_ = 1;
};

}  // namespace perigee
