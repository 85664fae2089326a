#pragma once

#include "types/packed.h"
#include "types/value_type.h"

namespace perigee {

class SortedSet {
 public:
  static constexpr ValueType kType = ValueType::kSortedSet;

  size_t size() const { return elements_.size(); }
  size_t bytes() const { return elements_.bytes(); }
  static std::string_view encoding() { return "listpack"; }
  SortedSet clone(Random& /*random*/) const {
    SortedSet copy;
    copy.elements_ = elements_.clone();
    return copy;
  }

 private:
  Packed elements_;
};

}  // namespace perigee
