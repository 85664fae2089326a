#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "base/errors.h"
#include "store/keyspace.h"

namespace perigee {

class KeyWriter;
class Store;

// The write handle for a type, declared in store/<type>_writer.h.
template <typename T>
class Writer;

// One numbered database, as commands see it: keys whose time has come are gone. What a read returns is valid until the
// next write to that key.
class Database {
 public:
  Database(Store& store, int index);

  Store& store() const { return store_; }
  int index() const { return index_; }
  // Everything in it, keys that are due included.
  const Keyspace& keyspace() const { return *keyspace_; }

  // A read: counts as a hit or a miss, and as a use of the key.
  const Entry* find(std::string_view key);
  // A read that is not a use, as for TTL or TYPE.
  const Entry* inspect(std::string_view key);
  // Leaves no trace but the expiry of a key that was due.
  const Entry* peek(std::string_view key) { return lookup(keyspace_->hashed(key)); }

  // Nothing if the key is missing. They throw if it holds another type.
  template <Boxable T>
  const T* read(std::string_view key) {
    const Entry* const entry = expect_type(find(key), T::kType);
    return entry != nullptr ? &entry->as<T>() : nullptr;
  }
  std::optional<std::string_view> read_string(std::string_view key) {
    const Entry* const entry = expect_type(find(key), ValueType::kString);
    return entry != nullptr ? std::optional(entry->string()) : std::nullopt;
  }

  // Throws if the key holds another type. See KeyWriter.
  template <typename T>
  Writer<T> write(std::string_view key) {
    return Writer<T>(*this, key);
  }
  // For a key of any type.
  KeyWriter write_key(std::string_view key);

  // For those who walk keyspace(): whether a command should treat this entry as gone.
  bool is_due(const Entry& entry) const;

  static const Entry* expect_type(const Entry* entry, ValueType type) {
    if (entry != nullptr && entry->type() != type) fail(errors::kWrongType);
    return entry;
  }

 private:
  friend class KeyWriter;
  friend class Store;

  Entry* lookup(const Keyspace::Key& key) {
    Entry* const entry = keyspace_->table().find(key);
    return entry != nullptr && entry->is_volatile() ? unless_due(key, entry) : entry;
  }
  Entry* lookup_counted(std::string_view key);
  Entry* unless_due(const Keyspace::Key& key, Entry* entry);

  Store& store_;
  int index_;
  std::unique_ptr<Keyspace> keyspace_;
};

}  // namespace perigee
