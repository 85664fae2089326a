#pragma once

#include <optional>
#include <string_view>

#include "store/key_writer.h"

namespace perigee {

// Names the string type in db.write<String>(key).
struct String;

// Changes to a string that keep its expiry. To replace a key of any type, see KeyWriter::assign_string().
template <>
class Writer<String> : public KeyWriter {
 public:
  Writer(Database& db, std::string_view key) : KeyWriter(db, key) {
    Database::expect_type(entry(), ValueType::kString);
  }

  // Valid until the next change.
  std::optional<std::string_view> get() const { return exists() ? std::optional(entry()->string()) : std::nullopt; }
  size_t size() const { return exists() ? entry()->string().size() : 0; }

  void set(std::string_view value) { assign_string(value, expiry()); }

  // Creates the key if need be, and pads it with zero bytes to at least `new_size`.
  void grow(size_t new_size);

  // Pads as far as need be. The journal keeps only the bytes that are overwritten.
  void write_at(size_t offset, std::string_view bytes);
};

}  // namespace perigee
