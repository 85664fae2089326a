#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "base/clock.h"
#include "base/random.h"
#include "store/access_tracker.h"
#include "store/change_feed.h"
#include "store/database.h"
#include "store/events.h"
#include "store/journal.h"
#include "store/reclaimer.h"

namespace perigee {

// What a lookup does with a key whose time has come.
enum class ExpiryMode : uint8_t {
  kDelete,
  kHide,    // on a replica, and while writes are paused: the key looks gone, but stays
  kIgnore,  // during replay and a primary's stream, which carry their own deletions
};

struct StoreStats {
  uint64_t hits = 0;
  uint64_t misses = 0;
  uint64_t expired_keys = 0;
  uint64_t expired_fields = 0;
  uint64_t evicted_keys = 0;
};

// All of one server's data, and what every change to it passes through.
class Store {
 public:
  static constexpr int kDefaultDatabases = 16;

  Store(Clock& shared_clock, Random& shared_random);
  ~Store();

  int database_count() const { return static_cast<int>(databases_.size()); }
  // Before any data is stored.
  void set_database_count(int count);
  Database& database(int index) const { return *databases_[static_cast<size_t>(index)]; }

  size_t key_count() const;
  // The memory of the keys, the values and their tables.
  size_t bytes() const;

  // A transaction, as for a script. They do not nest.
  void begin();
  void commit() { journal.commit(); }
  // Undoes every change since begin(), and forgets the events and the feed that they made.
  void rollback();
  // What the open transaction holds so far: its journal, events and feed.
  size_t transaction_bytes() const { return journal.bytes() + events.bytes() + feed.open_bytes(); }

  // Whole databases. Like every change, these are journalled and observed.
  std::unique_ptr<Keyspace> make_keyspace() const { return std::make_unique<Keyspace>(random.next()); }
  void replace(Database& db, std::unique_ptr<Keyspace> contents);
  void flush(Database& db) { replace(db, make_keyspace()); }
  void swap(Database& a, Database& b);

  // Draws new hash seeds, so that the order of keys follows from `random`.
  void reseed();

  // Frees it now if that is quick, and in the background otherwise.
  void dispose(OwnedEntry entry);
  void dispose(std::unique_ptr<Keyspace> keyspace);

  Clock& clock;
  Random& random;
  AccessTracker access;
  Reclaimer reclaimer;
  Journal journal;
  EventQueue events;
  ChangeFeed feed;
  StoreStats stats;

  ExpiryMode expiry_mode = ExpiryMode::kDelete;
  bool touches_keys = true;
  // Counts what commands have changed. Expiry and eviction, which feed their own deletions, leave it alone.
  uint64_t changes = 0;
  // All that has ever left the keyspace. With bytes(), it tells how much a transaction has allocated.
  size_t removed_bytes = 0;

 private:
  struct Savepoint {
    size_t event_bytes;
    ChangeFeed::Savepoint feed;
    uint64_t changes;
    uint64_t expired_keys;
    uint64_t expired_fields;
  };

  std::vector<std::unique_ptr<Database>> databases_;
  Savepoint savepoint_{};
};

// Something removed from the store, waiting in the journal. If no rollback takes it back, it is disposed of.
template <typename Owner>
class Removed {
 public:
  Removed(Store& store, Owner owner) : store_(store), owner_(std::move(owner)) {
    store.removed_bytes += owner_->bytes();
  }
  Removed(Removed&&) noexcept = default;
  ~Removed() {
    if (owner_) store_.dispose(std::move(owner_));
  }

  Owner take() { return std::move(owner_); }

 private:
  Store& store_;
  Owner owner_;
};

}  // namespace perigee
