#include "store/expiry.h"

#include <algorithm>

#include "store/key_writer.h"

namespace perigee {
namespace {

constexpr size_t kFieldsEachVisit = 1000;
constexpr size_t kKeysEachSample = 500;
// Sweeping goes on while more than one key in this many is due.
constexpr size_t kTolerableStaleRatio = 20;

}  // namespace

ActiveExpiry::Yield ActiveExpiry::sweep_segment(Database& db) {
  uint64_t& cursor = cursors_[static_cast<size_t>(db.index())];
  candidates_.clear();
  cursor = db.keyspace().table().scan_marked(cursor, [this](const Entry* entry) {
    prefetch_line(entry);
    candidates_.push_back(entry);
  });
  Yield yield{.examined = candidates_.size()};
  for (const Entry* entry : candidates_) {
    if (db.is_due(*entry)) {
      KeyWriter::lapse(db, *entry, EventClass::kExpired);
      ++yield.expired;
    } else if (entry->has_expiring_fields()) {
      yield.expired += expire_due_fields(db, *entry, kFieldsEachVisit);
    }
    store_.feed.commit();
  }
  return yield;
}

bool ActiveExpiry::run(int64_t budget_us) {
  if (store_.expiry_mode != ExpiryMode::kDelete) return false;
  cursors_.resize(static_cast<size_t>(store_.database_count()));
  const int64_t deadline = monotonic_us() + budget_us;
  for (int visited = 0; visited < store_.database_count(); ++visited) {
    Database& db = store_.database(next_db_);
    next_db_ = (next_db_ + 1) % store_.database_count();
    const auto& table = db.keyspace().table();
    for (Yield sample; table.marked() != 0;) {
      const Yield yield = sweep_segment(db);
      sample = {sample.examined + yield.examined, sample.expired + yield.expired};
      const bool pays = sample.expired * kTolerableStaleRatio > sample.examined;
      if (monotonic_us() >= deadline) return pays;
      if (sample.examined < std::min(kKeysEachSample, table.marked())) continue;
      if (!pays) break;
      sample = {};
    }
  }
  return false;
}

void ActiveExpiry::run_to_completion() {
  if (store_.expiry_mode != ExpiryMode::kDelete) return;
  cursors_.assign(static_cast<size_t>(store_.database_count()), 0);
  for (int index = 0; index < store_.database_count(); ++index) {
    for (size_t expired = 1; expired != 0;) {
      expired = 0;
      do {
        expired += sweep_segment(store_.database(index)).expired;
      } while (cursors_[static_cast<size_t>(index)] != 0);
    }
  }
}

}  // namespace perigee
