#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "base/clock.h"

namespace perigee {

// How a recurring job has fared: for INFO, and to space out retries.
class JobHistory {
 public:
  bool is_running() const { return started_at_ms_.has_value(); }
  bool has_failed() const { return failures_in_a_row_ != 0; }
  uint64_t failures_in_a_row() const { return failures_in_a_row_; }
  bool may_retry() const { return !has_failed() || monotonic_ms() >= retry_at_ms_; }

  // -1 for none.
  int64_t running_seconds() const { return started_at_ms_ ? (monotonic_ms() - *started_at_ms_) / 1000 : -1; }
  int64_t last_seconds() const { return last_seconds_; }

  void begin() {
    ++runs;
    started_at_ms_ = monotonic_ms();
  }
  void cancel() { started_at_ms_.reset(); }
  // The wait after a failure doubles from a second up to `longest_wait_ms`.
  void end(bool succeeded, int64_t longest_wait_ms) {
    last_seconds_ = running_seconds();
    started_at_ms_.reset();
    const int64_t wait_ms = int64_t{1000} << std::min<uint64_t>(failures_in_a_row_, 20);
    retry_at_ms_ = monotonic_ms() + std::min(wait_ms, longest_wait_ms);
    failures_in_a_row_ = succeeded ? 0 : failures_in_a_row_ + 1;
  }

  uint64_t runs = 0;

 private:
  std::optional<int64_t> started_at_ms_;
  int64_t last_seconds_ = -1;
  int64_t retry_at_ms_ = 0;
  uint64_t failures_in_a_row_ = 0;
};

}  // namespace perigee
