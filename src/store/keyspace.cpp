#include "store/keyspace.h"

namespace perigee {

inline void Keyspace::count_in(Entry& entry) {
  entry.review_expiring_fields();
  entry_bytes_ += entry.bytes();
  if (!entry.is_volatile()) return;
  expiring_ += entry.has_expiry() ? 1 : 0;
  expiry_sum_ += entry.expiry().value_or(0);
  with_expiring_fields_ += entry.has_expiring_fields() ? 1 : 0;
}

inline void Keyspace::count_out(const Entry& entry) {
  entry_bytes_ -= entry.bytes();
  if (!entry.is_volatile()) return;
  expiring_ -= entry.has_expiry() ? 1 : 0;
  expiry_sum_ -= entry.expiry().value_or(0);
  with_expiring_fields_ -= entry.has_expiring_fields() ? 1 : 0;
}

Entry* Keyspace::link(const Key& key, OwnedEntry entry) {
  entry->review_expiring_fields();
  const bool marked = entry->is_volatile();
  Entry* const linked = table_.insert(key, std::move(entry), marked);
  count_in(*linked);
  return linked;
}

OwnedEntry Keyspace::unlink(const Key& key, Entry* entry) {
  count_out(*entry);
  return table_.extract(key, entry);
}

OwnedEntry Keyspace::exchange(const Key& key, Entry* entry, OwnedEntry replacement) {
  count_out(*entry);
  count_in(*replacement);
  const bool marked = replacement->is_volatile();
  return table_.replace(key, entry, std::move(replacement), marked);
}

OwnedEntry Keyspace::exchange_shell(const Key& key, Entry* entry, OwnedEntry shell) {
  const size_t bytes_before = entry->bytes();
  shell->swap_box(*entry);
  entry_bytes_ += entry->bytes() - bytes_before;
  return exchange(key, entry, std::move(shell));
}

void Keyspace::move_expiry(Entry& entry, UnixMs expiry) {
  expiry_sum_ += __int128_t{expiry} - entry.expiry().value_or(0);
  entry.set_expiry(expiry);
}

void Keyspace::settle(Entry& entry, size_t bytes_before) {
  entry_bytes_ += entry.bytes() - bytes_before;
  if (!entry.review_expiring_fields()) return;
  entry.has_expiring_fields() ? ++with_expiring_fields_ : --with_expiring_fields_;
  table_.set_marked(hashed(entry.key()), &entry, entry.is_volatile());
}

}  // namespace perigee
