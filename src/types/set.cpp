#include "types/set.h"

#include "base/numbers.h"

namespace perigee {

Set::~Set() { holds_integers() ? std::destroy_at(&integers_) : std::destroy_at(&strings_); }

// Each form is one word that owns the rest.
void Set::swap(Set& other) {
  const auto mine = load<uintptr_t>(this);
  store(static_cast<void*>(this), load<uintptr_t>(&other));
  store(static_cast<void*>(&other), mine);
}

Set Set::make_table(size_t room, Random& random) {
  Set set;
  set.strings_ = PackedOr(std::make_unique<Table>(random.next()));
  set.strings_.large().members.reserve(room);
  return set;
}

Set Set::copied_to(Set empty) const {
  for_each([&](std::string_view member) { empty.insert(empty.find(member), member); });
  return empty;
}

Set Set::clone(Random& random) const {
  if (holds_integers()) return copied_to(Set(integers_.width()));
  if (is_table()) return copied_to(make_table(size(), random));
  Set copy;
  copy.strings_.packed() = strings_.packed().clone();
  return copy;
}

size_t Set::size() const {
  if (holds_integers()) return integers_.size();
  return is_table() ? strings_.large().members.size() : strings_.packed().size();
}

size_t Set::bytes() const {
  if (holds_integers()) return integers_.bytes();
  if (!is_table()) return strings_.packed().bytes();
  return allocation_size(sizeof(Table)) + strings_.large().members.bytes() + strings_.large().member_bytes;
}

std::string_view Set::encoding() const { return holds_integers() ? "intset" : is_table() ? "hashtable" : "listpack"; }

void Set::for_each(Visitor visit) const {
  if (holds_integers()) {
    for (size_t i = 0; i < integers_.size(); ++i) visit(integer_text(integers_.at(i)));
  } else if (is_table()) {
    strings_.large().members.for_each([&](const Member* member) { visit(member->key()); });
  } else {
    const Packed& packed = strings_.packed();
    for (Packed::Offset at = 0; at != packed.end(); at = packed.next(at)) visit(packed.at(at));
  }
}

uint64_t Set::scan(uint64_t cursor, size_t count, Visitor visit) const {
  if (is_table())
    return strings_.large().members.scan(cursor, count, [&](const Member* member) { visit(member->key()); });
  for_each(visit);
  return 0;
}

void Set::draw(Random& random, Visitor visit) const {
  if (holds_integers()) return visit(integer_text(integers_.at(random.below(size()))));
  if (is_table()) return visit(strings_.large().members.random_node(random)->key());
  visit(strings_.packed().at(strings_.packed().seek(random.below(size()))));
}

bool Set::add(std::string_view member, Random& random) {
  Place place = find(member);
  if (place.found) return false;
  if (!fits(member)) {
    *this = widened_for(member, random);
    place = find(member);
  }
  insert(place, member);
  return true;
}

void Set::reserve(size_t count, Random& random) {
  if (size() == 0 && count > kMostIntegers) *this = make_table(count, random);
}

Set::Place Set::find(std::string_view member) const {
  if (holds_integers()) {
    const auto value = parse_integer(member);
    if (!value) return {};
    const size_t index = integers_.lower_bound(*value);
    return {index < integers_.size() && integers_.at(index) == *value, index};
  }
  if (is_table()) {
    const auto key = strings_.large().members.hashed(member);
    Member* const node = strings_.large().members.find(key);
    return {node != nullptr, key.hash, node};
  }
  const Packed::Offset offset = strings_.packed().find(member);
  return {offset != strings_.packed().end(), offset};
}

bool Set::fits(std::string_view member) const {
  if (is_table()) return true;
  if (!holds_integers()) {
    return size() < kMostPacked && member.size() <= kLongestPacked && (size() != 0 || !parse_integer(member));
  }
  const auto value = parse_integer(member);
  return value && size() < kMostIntegers && SetIntegers::width_of(*value) <= integers_.width();
}

Set Set::widened_for(std::string_view member, Random& random) const {
  const auto value = parse_integer(member);
  if (value && (holds_integers() || size() == 0) && size() < kMostIntegers) {
    return copied_to(Set(SetIntegers::width_of(*value)));
  }
  return copied_to(size() < kMostPacked && member.size() <= kLongestPacked ? Set() : make_table(size() + 1, random));
}

void Set::insert(const Place& place, std::string_view member) {
  if (holds_integers()) return integers_.insert(place.at, parse_integer(member).value_or(0));
  if (!is_table()) return strings_.packed().insert(static_cast<Packed::Offset>(place.at), {member});
  Table& table = strings_.large();
  const Member* const node = table.members.insert({member, place.at}, Member::make(table.blocks, member));
  table.member_bytes += TwinBlocks::block_size(node->own_size());
}

void Set::erase(const Place& place) {
  if (holds_integers()) return integers_.erase(place.at);
  if (!is_table()) return strings_.packed().erase(static_cast<Packed::Offset>(place.at));
  Table& table = strings_.large();
  const size_t size = place.node->own_size();
  table.member_bytes -= TwinBlocks::block_size(size);
  table.blocks.give_back(table.members.extract({place.node->key(), place.at}, place.node).release(), size);
}

}  // namespace perigee
