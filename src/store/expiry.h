#pragma once

#include <cstdint>
#include <vector>

#include "store/store.h"

namespace perigee {

// Removes up to `most` fields of this hash whose time has come, and the key if none is left, and returns how many went.
// Like the expiry of a key, it is journalled, observed and fed, but is not counted in Store::changes.
size_t expire_due_fields(Database& db, const Entry& entry, size_t most);

// Removes keys and fields that are due but that nobody asks for. There is no index by time: it sweeps the marked
// entries of each table, and keeps going for as long as that pays.
class ActiveExpiry {
 public:
  explicit ActiveExpiry(Store& store) : store_(store) {}

  // Works for at most about `budget_us`, and says whether more is worth doing at once. Each deletion is its own unit
  // of the feed.
  bool run(int64_t budget_us);

  // Leaves nothing that is due.
  void run_to_completion();

 private:
  struct Yield {
    size_t examined = 0;
    size_t expired = 0;
  };

  Yield sweep_segment(Database& db);

  Store& store_;
  std::vector<uint64_t> cursors_;
  int next_db_ = 0;
  std::vector<const Entry*> candidates_;
};

}  // namespace perigee
