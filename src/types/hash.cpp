#include "types/hash.h"

#include <memory>

namespace perigee {

std::string_view Hash::encoding() const {
  if (!is_packed()) return "hashtable";
  return packed_hash::has_schedule(form_.packed()) ? "listpackex" : "listpack";
}

Hash Hash::clone(Random& random) const {
  if (!is_packed()) return as_table(random);
  Hash copy;
  copy.form_.packed() = form_.packed().clone();
  return copy;
}

Hash Hash::as_table(Random& random) const {
  Hash copy;
  copy.form_ = PackedOr<FieldTable>(std::make_unique<FieldTable>(random.next(), size()));
  for_each([&](const HashField& field) { copy.adopt(FieldNode::make(field)); });
  return copy;
}

void Hash::reserve(size_t count, Random& random) {
  if (size() != 0 || count <= packed_hash::kMostFields) return;
  form_ = PackedOr<FieldTable>(std::make_unique<FieldTable>(random.next(), count));
}

HashField Hash::random_field(Random& random) const {
  if (is_packed()) return packed_hash::at(form_.packed(), random.below(size()));
  return form_.large().nodes().random_node(random)->field();
}

HashField Hash::next_to_expire() const {
  return is_packed() ? packed_hash::at(form_.packed(), 0) : form_.large().soonest()->field();
}

size_t Hash::count_due(UnixMs time) const {
  return is_packed() ? packed_hash::count_due(form_.packed(), time) : form_.large().count_due(time);
}

bool Hash::set(const HashField& field, Random& random) {
  if (field.expiry && needs_schedule()) add_schedule();
  FieldPlace place = locate(field.name);
  if (needs_table(place, field.value)) {
    *this = as_table(random);
    place = locate(field.name);
  }
  put(place, field.value, field.expiry);
  return !place.found;
}

bool Hash::erase(std::string_view name) {
  const FieldPlace place = locate(name);
  if (place.found) erase(place);
  return place.found;
}

void Hash::erase(const FieldPlace& place) {
  if (is_packed()) return packed_hash::erase(form_.packed(), place);
  extract(place);
}

void Hash::restore(const HashField& field, size_t index) {
  if (!is_packed()) return put(locate(field.name), field.value, field.expiry);
  erase(field.name);
  packed_hash::insert(form_.packed(), index, field);
}

}  // namespace perigee
