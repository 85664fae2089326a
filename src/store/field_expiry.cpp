#include <string>

#include "base/scoped.h"
#include "store/expiry.h"
#include "store/hash_writer.h"

namespace perigee {

size_t expire_due_fields(Database& db, const Entry& entry, size_t most) {
  Store& store = db.store();
  const Hash& hash = entry.as<Hash>();
  const auto has_due_field = [&] {
    const Expiry next = hash.next_expiry();
    return next && store.clock.has_passed(*next);
  };
  if (!has_due_field()) return 0;

  // The entry may go with its last field, and a name goes with its field.
  const std::string key(entry.key());
  std::string name;
  const ScopedValue uncounted(store.changes, store.changes);
  Writer<Hash> writer(db, key, entry);
  size_t expired = 0;
  for (; expired < most && has_due_field(); ++expired) {
    name = hash.next_to_expire().name;
    writer.erase_field(hash.locate(name));
    store.feed.append(db.index(), as_argv({"HDEL", key, name}), ChangeFeed::kEverybody);
  }
  store.stats.expired_fields += expired;
  writer.notify(EventClass::kHash, "hexpired");
  return expired;
}

void Writer<Hash>::expire_hidden_fields(Database& db, std::string_view key) {
  const Entry* const entry = db.peek(key);
  if (entry != nullptr && entry->has_expiring_fields()) expire_due_fields(db, *entry, SIZE_MAX);
}

}  // namespace perigee
