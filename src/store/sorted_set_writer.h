#pragma once

#include <string_view>

#include "store/key_writer.h"
#include "types/sorted_set.h"

namespace perigee {

template <>
class Writer<SortedSet> : public CollectionWriter<SortedSet> {
 public:
  Writer(Database& db, std::string_view key) : CollectionWriter(db, key) {}

  SortedSet::Place find(std::string_view member) const { return exists() ? get()->find(member) : SortedSet::Place(); }
  // Adds or changes the member that `place` has just been found for.
  void put(SortedSet::Place place, std::string_view member, double score);

  // False if it was not there.
  bool remove(std::string_view member);
  // By rank. The members must exist.
  void remove_range(size_t first, size_t count);

 private:
  void remember(std::string_view member, double score);
};

}  // namespace perigee
