#include "types/hash_fields.h"

#include <new>

namespace perigee {

Owned<FieldNode> FieldNode::make(const HashField& field) {
  FieldNode header;
  header.name_size_ = static_cast<uint32_t>(field.name.size());
  header.expires_ = field.expiry.has_value();
  header.value_size_ = static_cast<uint32_t>(field.value.size());
  Owned<FieldNode> node(new (allocate(header.own_size())) FieldNode(header));
  copy_bytes(node->text(), field.name);
  node->overwrite(field.value, field.expiry);
  return node;
}

void FieldNode::overwrite(std::string_view new_value, Expiry new_expiry) {
  if (new_value.data() != text() + name_size_) copy_bytes(text() + name_size_, new_value);
  expires_ = new_expiry.has_value();
  if (new_expiry) store(after_header(), *new_expiry);
}

size_t FieldTable::bytes() const {
  return allocation_size(sizeof(FieldTable)) + table_.bytes() + allocation_size(heap_.capacity() * sizeof(void*)) +
         node_bytes_;
}

FieldPlace FieldTable::locate(std::string_view name) const {
  const auto key = table_.hashed(name);
  FieldNode* const node = table_.find(key);
  FieldPlace place{.field = node != nullptr ? node->field() : HashField(), .node = node, .hash = key.hash};
  place.field.name = name;
  place.found = node != nullptr;
  return place;
}

void FieldTable::put(const FieldPlace& place, std::string_view value, Expiry expiry) {
  const HashField& old = place.field;
  if (place.found && old.value.size() == value.size() && old.expiry.has_value() == expiry.has_value()) {
    place.node->overwrite(value, expiry);
    if (expiry != old.expiry) sift(place.node->heap_index(), place.node);
    return;
  }
  if (place.found && old.value.size() == value.size() && FieldNode::has_expiry_room(value.size(), false)) {
    count_out(place.node);
    place.node->overwrite(value, expiry);
    return count_in(place.node);
  }
  Owned<FieldNode> node = FieldNode::make({old.name, value, expiry});
  count_in(node.get());
  if (place.found) {
    count_out(table_.replace({old.name, place.hash}, place.node, std::move(node)).get());
  } else {
    table_.insert({old.name, place.hash}, std::move(node));
  }
}

Owned<FieldNode> FieldTable::extract(const FieldPlace& place) {
  count_out(place.node);
  return table_.extract({place.field.name, place.hash}, place.node);
}

void FieldTable::adopt(Owned<FieldNode> node) {
  const auto key = table_.hashed(node->key());
  count_in(table_.insert(key, std::move(node)));
}

void FieldTable::count_in(FieldNode* node) {
  node_bytes_ += node->bytes();
  if (!node->expires_) return;
  heap_.push_back(node);
  sift(heap_.size() - 1, node);
}

void FieldTable::count_out(const FieldNode* node) {
  node_bytes_ -= node->bytes();
  if (!node->expires_) return;
  FieldNode* const last = heap_.back();
  heap_.pop_back();
  if (last != node) sift(node->heap_index(), last);
  if (heap_.size() < heap_.capacity() / 4) heap_.shrink_to_fit();
}

void FieldTable::sift(size_t index, FieldNode* node) {
  const auto move_to = [&](size_t target, FieldNode* moved) {
    heap_[target] = moved;
    moved->set_heap_index(target);
  };
  const UnixMs expiry = node->expiry();
  for (; index > 0 && heap_[(index - 1) / 2]->expiry() > expiry; index = (index - 1) / 2) {
    move_to(index, heap_[(index - 1) / 2]);
  }
  for (size_t child = 2 * index + 1; child < heap_.size(); index = child, child = 2 * index + 1) {
    if (child + 1 < heap_.size() && heap_[child + 1]->expiry() < heap_[child]->expiry()) ++child;
    if (heap_[child]->expiry() >= expiry) break;
    move_to(index, heap_[child]);
  }
  move_to(index, node);
}

size_t FieldTable::count_due_from(size_t index, UnixMs time) const {
  if (index >= heap_.size() || heap_[index]->expiry() >= time) return 0;
  return 1 + count_due_from(2 * index + 1, time) + count_due_from(2 * index + 2, time);
}

}  // namespace perigee
