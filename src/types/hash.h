#pragma once

// Fields with values, each with an optional expiry. A hash is packed (see hash_packed.h) until it has too many fields
// or too long a text, and from then on a FieldTable. It knows nothing of the present time: a field that is due stays
// until it is erased. A name that is passed in must not be a view into the same hash.

#include <optional>
#include <string_view>

#include "types/hash_fields.h"
#include "types/hash_packed.h"
#include "types/packed_or.h"
#include "types/value_type.h"

namespace perigee {

class Hash {
 public:
  static constexpr ValueType kType = ValueType::kHash;

  size_t size() const { return is_packed() ? packed_hash::size(form_.packed()) : form_.large().nodes().size(); }
  size_t bytes() const { return is_packed() ? form_.packed().bytes() : form_.large().bytes(); }
  bool is_packed() const { return form_.is_packed(); }
  std::string_view encoding() const;
  const HashIndex* index() const { return is_packed() ? nullptr : &form_.large().nodes().index(); }
  Hash clone(Random& random) const;

  FieldPlace locate(std::string_view name) const {
    return is_packed() ? packed_hash::locate(form_.packed(), name) : form_.large().locate(name);
  }
  std::optional<std::string_view> get(std::string_view name) const {
    const FieldPlace place = locate(name);
    return place.found ? std::optional(place.field.value) : std::nullopt;
  }

  // Visitors take a const HashField&. A packed hash is scanned in one step.
  void for_each(const auto& visit) const {
    if (is_packed()) return packed_hash::for_each(form_.packed(), size(), visit);
    form_.large().nodes().for_each([&](const FieldNode* node) { visit(node->field()); });
  }
  uint64_t scan(uint64_t cursor, size_t count, const auto& visit) const {
    if (!is_packed()) {
      return form_.large().nodes().scan(cursor, count, [&](const FieldNode* node) { visit(node->field()); });
    }
    for_each(visit);
    return 0;
  }
  // Needs a field.
  HashField random_field(Random& random) const;

  // The earliest expiry of any field, in constant time.
  Expiry next_expiry() const {
    if (is_packed()) return packed_hash::expiry_at(packed_hash::schedule(form_.packed()), 0);
    const FieldNode* const node = form_.large().soonest();
    return node != nullptr ? node->field().expiry : std::nullopt;
  }
  // The field that has it.
  HashField next_to_expire() const;
  // How many fields expire before `time`.
  size_t count_due(UnixMs time) const;

  // Adds or replaces a field, and says whether it is new. `random` seeds the table, if one becomes necessary.
  bool set(const HashField& field, Random& random);
  bool erase(std::string_view name);
  // For an empty hash that is about to be given `count` fields.
  void reserve(size_t count, Random& random);
  // See HashTable::shed().
  bool shed() { return !is_packed() && form_.large().shed(); }

  // The steps of set() and erase(), and their inverses, for the write handle.

  bool needs_table(const FieldPlace& place, std::string_view value) const {
    return is_packed() &&
           (value.size() > packed_hash::kLongestText || place.field.name.size() > packed_hash::kLongestText ||
            place.index >= packed_hash::kMostFields);
  }
  Hash as_table(Random& random) const;
  bool needs_schedule() const { return is_packed() && !packed_hash::has_schedule(form_.packed()); }
  void add_schedule() { form_.packed().append({""}); }
  void drop_schedule() { form_.packed().erase(form_.packed().previous(form_.packed().end())); }

  // The value may be the field's present one.
  void put(const FieldPlace& place, std::string_view value, Expiry expiry) {
    is_packed() ? packed_hash::put(form_.packed(), place, value, expiry) : form_.large().put(place, value, expiry);
  }
  void erase(const FieldPlace& place);
  // Puts a field back as it was, at the FieldPlace::index that it had.
  void restore(const HashField& field, size_t index);
  // Only for a table.
  Owned<FieldNode> extract(const FieldPlace& place) { return form_.large().extract(place); }
  void adopt(Owned<FieldNode> node) { form_.large().adopt(std::move(node)); }

 private:
  PackedOr<FieldTable> form_;
};

}  // namespace perigee
