#pragma once

#include <cstddef>
#include <memory>

namespace perigee {

// Frees large things on a thread of its own, so that deleting them stalls no client. The thread starts on first use.
class Reclaimer {
 public:
  Reclaimer();
  // Finishes what is pending.
  ~Reclaimer();

  // `objects` is how much it adds to the counts below.
  void reclaim(std::shared_ptr<void> garbage, size_t objects);

  size_t pending_objects() const;
  size_t freed_objects() const;
  void reset_freed_objects();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace perigee
