#include "store/hash_writer.h"

namespace perigee {

// A long field is cheaper to hand over than to copy. It is always in a table.
inline bool Writer<Hash>::moves_to_journal(const FieldPlace& place) const {
  constexpr size_t kLongestCopied = 256;
  return journalling() && place.found && place.field.name.size() + place.field.value.size() > kLongestCopied;
}

void Writer<Hash>::set(const FieldPlace& place, std::string_view value, Expiry field_expiry) {
  Hash& target = edit();
  const bool outgrown = target.needs_table(place, value);
  if (outgrown || moves_to_journal(place)) [[unlikely]] {
    outgrown ? convert_to_table(target) : erase_field(place);
    return set(target.locate(place.field.name), value, field_expiry);
  }
  if (field_expiry && target.needs_schedule()) [[unlikely]] {
    add_schedule(target);
    return set(target.locate(place.field.name), value, field_expiry);
  }
  if (journalling()) journal_field(place);
  target.put(place, value, field_expiry);
}

void Writer<Hash>::set_field_expiry(const FieldPlace& place, Expiry field_expiry) {
  Hash& target = edit();
  if (field_expiry && target.needs_schedule()) {
    add_schedule(target);
    return set_field_expiry(target.locate(place.field.name), field_expiry);
  }
  if (journalling() && target.is_packed()) {
    journal_field(place);
  } else if (journalling()) {
    on_rollback([name = keep(place.field.name), old = place.field.expiry](Hash& hash) {
      const FieldPlace current = hash.locate(name);
      hash.put(current, current.field.value, old);
    });
  }
  target.put(place, place.field.value, field_expiry);
}

void Writer<Hash>::erase_field(const FieldPlace& place) {
  Hash& target = edit();
  if (moves_to_journal(place)) {
    return on_rollback([node = target.extract(place)](Hash& hash) mutable { hash.adopt(std::move(node)); });
  }
  if (journalling()) journal_field(place);
  target.erase(place);
}

void Writer<Hash>::journal_field(const FieldPlace& place) {
  const std::string_view name = keep(place.field.name);
  if (!place.found) return on_rollback([name](Hash& hash) { hash.erase(name); });
  const std::string_view value = keep(place.field.value);
  // Plain numbers: copying an optional from closure to closure stalls on store forwarding.
  on_rollback([name, value, time = place.field.expiry.value_or(0), expires = place.field.expiry.has_value(),
               index = place.index](Hash& hash) {
    hash.restore({name, value, expires ? Expiry(time) : std::nullopt}, index);
  });
}

void Writer<Hash>::convert_to_table(Hash& target) {
  Hash packed = std::exchange(target, target.as_table(random()));
  if (journalling()) on_rollback([packed = std::move(packed)](Hash& hash) mutable { hash = std::move(packed); });
}

void Writer<Hash>::add_schedule(Hash& target) {
  target.add_schedule();
  if (journalling()) on_rollback([](Hash& hash) { hash.drop_schedule(); });
}

}  // namespace perigee
