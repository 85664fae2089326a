#pragma once

#include "store/entry.h"
#include "types/hash_table.h"

namespace perigee {

// The entries of one database, with their totals. It knows nothing of time, undo or observers: commands reach it
// through Database and the write handles, and only loaders fill one directly. Volatile entries are marked in the table,
// and starred if the key itself expires.
class Keyspace {
 public:
  using Key = HashTable<Entry>::Key;

  explicit Keyspace(uint64_t seed) : table_(seed) {}

  const HashTable<Entry>& table() const { return table_; }
  Key hashed(std::string_view key) const { return table_.hashed(key); }

  size_t size() const { return table_.size(); }
  size_t bytes() const { return entry_bytes_ + table_.bytes(); }
  size_t expiring() const { return table_.starred(); }
  size_t with_expiring_fields() const { return with_expiring_fields_; }
  // The mean of the keys' expiry times.
  UnixMs mean_expiry() const { return expiring() != 0 ? static_cast<UnixMs>(expiry_sum_ / expiring()) : 0; }

  Entry* link(const Key& key, OwnedEntry entry);
  OwnedEntry unlink(const Key& key, Entry* entry);
  OwnedEntry exchange(const Key& key, Entry* entry, OwnedEntry replacement);
  // Likewise, but the boxed value moves to the replacement.
  OwnedEntry exchange_shell(const Key& key, Entry* entry, OwnedEntry shell);
  void move_expiry(Entry& entry, UnixMs expiry);

  // Follows a change made to a boxed value in place, given the entry's bytes() before it.
  void settle(Entry& entry, size_t bytes_before);

  // See HashTable::shed().
  bool shed(FunctionRef<void(OwnedEntry)> take) { return table_.shed(take); }

  void reserve(size_t count) { table_.reserve(count); }
  void reseed(uint64_t seed) { table_.reseed(seed); }

 private:
  void count_in(Entry& entry);
  void count_out(const Entry& entry);

  HashTable<Entry> table_;
  size_t entry_bytes_ = 0;
  size_t with_expiring_fields_ = 0;
  __int128_t expiry_sum_ = 0;
};

}  // namespace perigee
