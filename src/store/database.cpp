#include "store/database.h"

#include "store/expiry.h"
#include "store/key_writer.h"
#include "store/store.h"

namespace perigee {

Database::Database(Store& store, int index) : store_(store), index_(index), keyspace_(store.make_keyspace()) {}

inline Entry* Database::lookup_counted(std::string_view key) {
  Entry* const entry = lookup(keyspace_->hashed(key));
  if (entry != nullptr) {
    ++store_.stats.hits;
  } else {
    ++store_.stats.misses;
    store_.events.notify(EventClass::kKeyMiss, "keymiss", index_, key);
  }
  return entry;
}

const Entry* Database::find(std::string_view key) {
  Entry* const entry = lookup_counted(key);
  if (entry != nullptr && store_.touches_keys) store_.access.touch(*entry);
  return entry;
}

const Entry* Database::inspect(std::string_view key) { return lookup_counted(key); }

KeyWriter Database::write_key(std::string_view key) { return {*this, key}; }

bool Database::is_due(const Entry& entry) const {
  return entry.has_expiry() && store_.clock.has_passed(*entry.expiry()) && store_.expiry_mode != ExpiryMode::kIgnore;
}

Entry* Database::unless_due(const Keyspace::Key& key, Entry* entry) {
  if (is_due(*entry)) {
    if (store_.expiry_mode == ExpiryMode::kDelete) KeyWriter::lapse(*this, *entry, EventClass::kExpired);
    return nullptr;
  }
  if (entry->has_expiring_fields() && store_.expiry_mode == ExpiryMode::kDelete) {
    if (expire_due_fields(*this, *entry, SIZE_MAX) != 0) return keyspace_->table().find(key);
  }
  return entry;
}

}  // namespace perigee
