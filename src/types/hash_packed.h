#pragma once

// The small form of a Hash: names and values in turn, in one Packed, in the order in which they came.
//
// The first expiry adds one last element, the schedule, which makes the count odd. Fields that expire then move to the
// front, soonest first, and the schedule holds their times in the same order. That is also the order in which Redis
// lists them. Any other field costs nothing extra.

#include <optional>
#include <string_view>

#include "types/hash_field.h"
#include "types/packed.h"

namespace perigee::packed_hash {

// Redis's defaults.
inline constexpr size_t kMostFields = 512;
inline constexpr size_t kLongestText = 64;

inline size_t size(const Packed& pairs) { return pairs.size() / 2; }
inline bool has_schedule(const Packed& pairs) { return pairs.size() % 2 != 0; }

inline std::string_view schedule(const Packed& pairs) {
  return has_schedule(pairs) ? pairs.at(pairs.previous(pairs.end())) : std::string_view();
}

inline Expiry expiry_at(std::string_view times, size_t index) {
  if (index >= times.size() / sizeof(UnixMs)) return std::nullopt;
  return load<UnixMs>(times.data() + index * sizeof(UnixMs));
}

// Visits the first `count` fields.
void for_each(const Packed& pairs, size_t count, const auto& visit) {
  const std::string_view times = schedule(pairs);
  Packed::Offset offset = 0;
  for (size_t index = 0; index < count; ++index) {
    const std::string_view name = pairs.at(offset);
    offset += Packed::footprint(name.size());
    const std::string_view value = pairs.at(offset);
    offset += Packed::footprint(value.size());
    visit(HashField{name, value, expiry_at(times, index)});
  }
}

HashField at(const Packed& pairs, size_t index);
FieldPlace locate(const Packed& pairs, std::string_view name);
// How many fields expire before `time`.
size_t count_due(const Packed& pairs, UnixMs time);

// An expiry needs a schedule. The value may be the field's present one.
void put(Packed& pairs, const FieldPlace& place, std::string_view value, Expiry expiry);
// The field must be absent, and `index` in keeping with the order of expiries.
void insert(Packed& pairs, size_t index, const HashField& field);
void erase(Packed& pairs, const FieldPlace& place);

}  // namespace perigee::packed_hash
