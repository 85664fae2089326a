#pragma once

#include <span>
#include <string_view>

#include "store/key_writer.h"
#include "types/list.h"

namespace perigee {

// Indexes and counts must be within the list, and an element must not be a view into it.
template <>
class Writer<List> : public CollectionWriter<List> {
 public:
  Writer(Database& db, std::string_view key) : CollectionWriter(db, key) {}

  // One after the other, so at the front they end up reversed.
  void push(ListEnd end, std::span<const std::string_view> elements);
  // Whole chunks move into the journal.
  void pop(ListEnd end, size_t count = 1);

  void insert(size_t index, std::string_view element);
  void replace(size_t index, std::string_view element);
  // `element` is what stands at each of these indexes, which are in order.
  void erase_copies(std::span<const size_t> indexes, std::string_view element);
};

}  // namespace perigee
