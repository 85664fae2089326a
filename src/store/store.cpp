#include "store/store.h"

namespace perigee {

Store::Store(Clock& shared_clock, Random& shared_random)
    : clock(shared_clock), random(shared_random), access(clock, random) {
  set_database_count(kDefaultDatabases);
}

Store::~Store() = default;

void Store::set_database_count(int count) {
  while (database_count() < count) databases_.push_back(std::make_unique<Database>(*this, database_count()));
  databases_.resize(static_cast<size_t>(count));
}

size_t Store::key_count() const {
  size_t total = 0;
  for (const auto& db : databases_) total += db->keyspace().size();
  return total;
}

size_t Store::bytes() const {
  size_t total = 0;
  for (const auto& db : databases_) total += db->keyspace().bytes();
  return total;
}

void Store::begin() {
  savepoint_ = {events.bytes(), feed.savepoint(), changes, stats.expired_keys, stats.expired_fields};
  journal.begin();
}

void Store::rollback() {
  journal.rollback();
  events.truncate(savepoint_.event_bytes);
  feed.rollback(savepoint_.feed);
  changes = savepoint_.changes;
  stats.expired_keys = savepoint_.expired_keys;
  stats.expired_fields = savepoint_.expired_fields;
}

void Store::replace(Database& db, std::unique_ptr<Keyspace> contents) {
  changes += db.keyspace().size() + contents->size();
  events.push({Event::Kind::kFlushed, db.index()});
  Removed old(*this, std::exchange(db.keyspace_, std::move(contents)));
  if (!journal.active()) return;
  journal.add([this, &db, old = std::move(old)]() mutable { dispose(std::exchange(db.keyspace_, old.take())); });
}

void Store::swap(Database& a, Database& b) {
  ++changes;
  if (&a == &b) return;
  const auto swap_contents = [&a, &b] { a.keyspace_.swap(b.keyspace_); };
  swap_contents();
  events.push({Event::Kind::kSwapped, a.index()});
  events.push({Event::Kind::kSwapped, b.index()});
  if (journal.active()) journal.add(swap_contents);
}

void Store::reseed() {
  for (const auto& db : databases_) db->keyspace_->reseed(random.next());
}

void Store::dispose(OwnedEntry entry) {
  if (Reclaimer::is_large(*entry)) reclaimer.reclaim(std::move(entry));
}

void Store::dispose(std::unique_ptr<Keyspace> keyspace) {
  if (keyspace->bytes() > Reclaimer::kLargestFreedInPlace) reclaimer.reclaim(std::move(keyspace));
}

}  // namespace perigee
