#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace perigee {

// States of the server in which it refuses some commands. Whoever raises one gives the error that goes with it.
// While none is raised, admitting a command takes one comparison.
class Conditions {
 public:
  enum Kind : uint8_t {
    kOutOfMemory,      // refuses kDenyOom
    kDiskFailure,      // refuses writes, and PING
    kTooFewReplicas,   // refuses writes
    kReadOnlyReplica,  // refuses writes
    kStaleReplica,     // refuses all but kStale
    kLoadingData,      // refuses all but kLoading
    kBusy,             // refuses all but kAllowBusy
    kWritesPaused,     // postpones writes
    kAllPaused,        // postpones everything
    kMemoryLimited,    // refuses nothing, but memory is checked before each command
    kIntercepted,      // see Service::intercept()
    kCount,
  };

  bool any() const { return raised_ != 0; }
  bool is_raised(Kind kind) const { return (raised_ >> kind & 1) != 0; }
  const std::string& error(Kind kind) const { return errors_[kind]; }

  void set(Kind kind, bool raised, std::string_view error = {}) {
    if (raised) errors_[kind] = error;
    raised_ = raised ? raised_ | 1U << kind : raised_ & ~(1U << kind);
  }

 private:
  uint32_t raised_ = 0;
  std::array<std::string, kCount> errors_;
};

}  // namespace perigee
