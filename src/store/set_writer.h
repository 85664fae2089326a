#pragma once

#include <string_view>

#include "store/key_writer.h"
#include "types/set.h"

namespace perigee {

template <>
class Writer<Set> : public CollectionWriter<Set> {
 public:
  Writer(Database& db, std::string_view key) : CollectionWriter(db, key) {}

  // These say whether they changed anything.
  bool add(std::string_view member);
  // `member` may be a view into the set.
  bool remove(std::string_view member);

  // In constant time.
  void clear() { assign(Entry::make(key(), Set())); }
};

}  // namespace perigee
