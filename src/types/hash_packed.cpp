#include "types/hash_packed.h"

namespace perigee::packed_hash {
namespace {

// Inserts a time at `index`, or without one, removes the time there.
void edit_schedule(Packed& pairs, size_t index, Expiry time) {
  const std::string_view old = schedule(pairs);
  const size_t cut = index * sizeof(UnixMs);
  char times[kMostFields * sizeof(UnixMs)];
  char* out = copy_bytes(times, old.substr(0, cut));
  if (time) store(std::exchange(out, out + sizeof(UnixMs)), *time);
  out = copy_bytes(out, old.substr(time ? cut : cut + sizeof(UnixMs)));
  pairs.replace(pairs.previous(pairs.end()), {times, out});
}

}  // namespace

HashField at(const Packed& pairs, size_t index) {
  const Packed::Offset offset = pairs.seek(index * 2);
  return {pairs.at(offset), pairs.at(pairs.next(offset)), expiry_at(schedule(pairs), index)};
}

FieldPlace locate(const Packed& pairs, std::string_view name) {
  const auto count = static_cast<uint32_t>(size(pairs));
  Packed::Offset offset = 0;
  for (uint32_t index = 0; index < count; ++index) {
    const Packed::Offset value_offset = pairs.next(offset);
    if (equal_bytes(pairs.at(offset), name)) {
      return {{name, pairs.at(value_offset), expiry_at(schedule(pairs), index)}, true, index, offset};
    }
    offset = pairs.next(value_offset);
  }
  return {{name}, false, count, offset};
}

size_t count_due(const Packed& pairs, UnixMs time) {
  const std::string_view times = schedule(pairs);
  size_t count = 0;
  while (expiry_at(times, count).value_or(INT64_MAX) < time) ++count;
  return count;
}

void put(Packed& pairs, const FieldPlace& place, std::string_view value, Expiry expiry) {
  if (!expiry && !place.found) return pairs.insert(place.offset, {place.field.name, value});
  // As in Redis, a field that is given an expiry goes before its equals, even if it had the same one.
  const bool is_new_value = value.data() != place.field.value.data();
  if (place.found && is_new_value && expiry == place.field.expiry)
    return pairs.replace(pairs.next(place.offset), value);
  char copy[kLongestText];
  const HashField moved{place.field.name, {copy, copy_bytes(copy, value)}, expiry};
  if (place.found) erase(pairs, place);
  insert(pairs, expiry ? count_due(pairs, *expiry) : size(pairs), moved);
}

void insert(Packed& pairs, size_t index, const HashField& field) {
  pairs.insert(pairs.seek(index * 2), {field.name, field.value});
  if (field.expiry) edit_schedule(pairs, index, field.expiry);
}

void erase(Packed& pairs, const FieldPlace& place) {
  pairs.erase(place.offset, 2);
  if (place.field.expiry) edit_schedule(pairs, place.index, std::nullopt);
}

}  // namespace perigee::packed_hash
