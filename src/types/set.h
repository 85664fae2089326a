#pragma once

#include "types/packed.h"
#include "types/value_type.h"

namespace perigee {

class Set {
 public:
  static constexpr ValueType kType = ValueType::kSet;

  size_t size() const { return elements_.size(); }
  size_t bytes() const { return elements_.bytes(); }
  static std::string_view encoding() { return "listpack"; }
  Set clone(Random& /*random*/) const {
    Set copy;
    copy.elements_ = elements_.clone();
    return copy;
  }

 private:
  Packed elements_;
};

}  // namespace perigee
