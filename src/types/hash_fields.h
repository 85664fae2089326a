#pragma once

// The large form of a Hash: a HashTable of nodes, and a binary heap of those that expire, soonest at the top.

#include <optional>
#include <string_view>
#include <vector>

#include "base/memory.h"
#include "types/hash_field.h"
#include "types/hash_table.h"

namespace perigee {

// One allocation: sizes (8 bytes) | expiry and place in the heap (12, if it has room for them) | name | value
class FieldNode {
 public:
  static Owned<FieldNode> make(const HashField& field);
  static void destroy(FieldNode* node) { deallocate(node); }

  std::string_view key() const { return {text(), name_size_}; }
  std::string_view value() const { return {text() + name_size_, value_size_}; }
  HashField field() const { return {key(), value(), expires_ ? Expiry(expiry()) : std::nullopt}; }
  size_t bytes() const { return allocation_size(own_size()); }

 private:
  friend class FieldTable;
  static constexpr size_t kExpiryBytes = sizeof(UnixMs) + sizeof(uint32_t);

  // A long value always has, so that it is not copied when it gains or loses an expiry.
  static bool has_expiry_room(size_t value_size, bool expires) { return expires || value_size >= 1024; }
  size_t expiry_bytes() const { return has_expiry_room(value_size_, expires_) ? kExpiryBytes : 0; }
  char* after_header() const { return const_cast<char*>(reinterpret_cast<const char*>(this + 1)); }
  char* text() const { return after_header() + expiry_bytes(); }
  size_t own_size() const { return sizeof(FieldNode) + expiry_bytes() + name_size_ + value_size_; }

  UnixMs expiry() const { return load<UnixMs>(after_header()); }
  size_t heap_index() const { return load<uint32_t>(after_header() + sizeof(UnixMs)); }
  void set_heap_index(size_t index) { store(after_header() + sizeof(UnixMs), static_cast<uint32_t>(index)); }
  // The layout must stay as it is.
  void overwrite(std::string_view new_value, Expiry new_expiry);

  uint32_t name_size_ : 31;
  uint32_t expires_ : 1;
  uint32_t value_size_;
};

class FieldTable {
 public:
  FieldTable(uint64_t seed, size_t room) : table_(seed) { table_.reserve(room); }

  const HashTable<FieldNode>& nodes() const { return table_; }
  size_t bytes() const;

  FieldPlace locate(std::string_view name) const;
  // The value may be the field's present one.
  void put(const FieldPlace& place, std::string_view value, Expiry expiry);
  Owned<FieldNode> extract(const FieldPlace& place);
  // Its name must be absent.
  void adopt(Owned<FieldNode> node);
  bool shed() { return table_.shed(); }

  const FieldNode* soonest() const { return heap_.empty() ? nullptr : heap_.front(); }
  // How many fields expire before `time`, in time proportional to the answer.
  size_t count_due(UnixMs time) const { return count_due_from(0, time); }

 private:
  void count_in(FieldNode* node);
  void count_out(const FieldNode* node);
  // Puts `node` in the heap, starting from the vacancy at `index`.
  void sift(size_t index, FieldNode* node);
  size_t count_due_from(size_t index, UnixMs time) const;

  HashTable<FieldNode> table_;
  std::vector<FieldNode*> heap_;
  size_t node_bytes_ = 0;
};

}  // namespace perigee
