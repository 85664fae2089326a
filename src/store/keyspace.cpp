#include "store/keyspace.h"

namespace perigee {
namespace {

Marking marking_of(const Entry& entry) {
  return entry.has_expiry() ? Marking::kStarred : entry.is_volatile() ? Marking::kMarked : Marking::kNone;
}

}  // namespace

inline void Keyspace::count_in(Entry& entry) {
  entry.review_expiring_fields();
  entry_bytes_ += entry.bytes();
  if (!entry.is_volatile()) return;
  expiry_sum_ += entry.expiry().value_or(0);
  with_expiring_fields_ += entry.has_expiring_fields() ? 1 : 0;
}

inline void Keyspace::count_out(const Entry& entry) {
  entry_bytes_ -= entry.bytes();
  if (!entry.is_volatile()) return;
  expiry_sum_ -= entry.expiry().value_or(0);
  with_expiring_fields_ -= entry.has_expiring_fields() ? 1 : 0;
}

Entry* Keyspace::link(const Key& key, OwnedEntry entry) {
  entry->review_expiring_fields();
  const Marking marking = marking_of(*entry);
  Entry* const linked = table_.insert(key, std::move(entry), marking);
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
  const Marking marking = marking_of(*replacement);
  return table_.replace(key, entry, std::move(replacement), marking);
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
  table_.set_marking(hashed(entry.key()), &entry, marking_of(entry));
}

}  // namespace perigee
