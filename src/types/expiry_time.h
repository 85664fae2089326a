#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "base/clock.h"

namespace perigee {

// When a key or a field expires, if it does. It reads like std::optional<UnixMs>, but is one word: an optional that is
// passed to a function has its flag written as a byte and read as a word, which stalls the processor.
class Expiry {
 public:
  constexpr Expiry(std::nullopt_t /*never*/ = std::nullopt) {}
  constexpr Expiry(UnixMs time) : time_(std::max(time, kNever + 1)) {}

  bool has_value() const { return time_ != kNever; }
  explicit operator bool() const { return has_value(); }
  UnixMs operator*() const { return time_; }
  UnixMs value_or(UnixMs otherwise) const { return has_value() ? time_ : otherwise; }

  bool operator==(const Expiry&) const = default;

 private:
  static constexpr UnixMs kNever = INT64_MIN;

  UnixMs time_ = kNever;
};

}  // namespace perigee
