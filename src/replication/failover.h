#pragma once

#include <optional>

#include "replication/dialer.h"

namespace perigee::replication {

class Replication;

// FAILOVER, which loses no write: the primary pauses writes until a replica has them all, becomes that replica's
// replica, and tells it with its PSYNC to take over.
class Failover {
 public:
  struct Plan {
    std::optional<Address> target;       // or whichever replica is first
    std::optional<int64_t> deadline_ms;  // monotonic, for catching up
    bool is_forced = false;              // to go ahead at the deadline
  };

  enum class State : uint8_t { kNone, kCatchingUp, kHandingOver };

  explicit Failover(Replication& owner) : owner_(owner) {}

  State state() const { return state_; }
  bool is_running() const { return state_ != State::kNone; }

  void begin(Plan plan);
  void abort(std::string_view reason);
  // Once each turn, while no command is running.
  void advance();

 private:
  void catch_up();
  void hand_over(const Address& target);
  void end();

  Replication& owner_;
  State state_ = State::kNone;
  Plan plan_;
};

}  // namespace perigee::replication
