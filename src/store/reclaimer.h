#pragma once

// Frees large things later, so that deleting them stalls no client.
//
// An allocator hands each block that another thread frees back to the thread that allocated it, which then sorts out
// all that have arrived, in one go: most of a second for ten million. So what has a block for each key or member is
// freed on the executor's thread, in slices. The rest goes to a thread that starts on first use.

#include <cstddef>
#include <deque>
#include <memory>
#include <vector>

#include "store/keyspace.h"

namespace perigee {

class Reclaimer {
 public:
  static constexpr size_t kLargestFreedInPlace = size_t{128} * 1024;
  static bool is_large(const Entry& entry) {
    return entry.type() != ValueType::kString && entry.bytes() > kLargestFreedInPlace;
  }

  Reclaimer();
  // Finishes what is pending.
  ~Reclaimer();

  void reclaim(OwnedEntry entry);
  void reclaim(std::unique_ptr<Keyspace> keyspace);
  // On the other thread. `objects` is how much it adds to the counts below.
  void reclaim(std::shared_ptr<void> garbage, size_t objects);

  // Frees for about this long. True if there is more.
  bool run(int64_t budget_us);

  size_t pending_objects() const;
  size_t freed_objects() const;
  void reset_freed_objects();

 private:
  struct State;

  struct Pile {
    std::unique_ptr<Keyspace> keyspace;
    std::vector<OwnedEntry> entries;
    size_t objects = 0;
  };

  void add(Pile pile);
  // False once nothing is left.
  bool shed(Pile& pile);

  std::deque<Pile> piles_;
  std::unique_ptr<State> state_;
};

}  // namespace perigee
