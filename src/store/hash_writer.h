#pragma once

#include <string_view>

#include "store/key_writer.h"
#include "types/hash.h"

namespace perigee {

// A change begins with locate(), and each place serves for one change. No field that the handle sees is due.
template <>
class Writer<Hash> : public CollectionWriter<Hash> {
 public:
  Writer(Database& db, std::string_view key) : CollectionWriter(without_hidden_fields(db, key), key) {}

  FieldPlace locate(std::string_view name) const { return exists() ? get()->locate(name) : FieldPlace{{name}}; }

  // The value must not be a view into the hash.
  void set(const FieldPlace& place, std::string_view value, Expiry field_expiry = {});
  // These two need the field to exist.
  void set_field_expiry(const FieldPlace& place, Expiry field_expiry);
  void erase_field(const FieldPlace& place);

 private:
  friend size_t expire_due_fields(Database& db, const Entry& entry, size_t most);

  Writer(Database& db, std::string_view key, const Entry& entry) : CollectionWriter(db, key, entry) {
    change_kind = Event::Kind::kKeyLapsed;
  }

  // A write to a writable replica must not meet the fields that reads are hiding.
  static Database& without_hidden_fields(Database& db, std::string_view key) {
    if (db.store().expiry_mode == ExpiryMode::kHide) [[unlikely]] {
      expire_hidden_fields(db, key);
    }
    return db;
  }
  static void expire_hidden_fields(Database& db, std::string_view key);

  bool moves_to_journal(const FieldPlace& place) const;
  void journal_field(const FieldPlace& place);
  void convert_to_table(Hash& target);
  void add_schedule(Hash& target);
};

}  // namespace perigee
