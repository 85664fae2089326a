#pragma once

#include <cstdint>
#include <string_view>

#include "types/expiry_time.h"

namespace perigee {

// A field of a hash. The views last until the next change.
struct HashField {
  std::string_view name;
  std::string_view value;
  Expiry expiry;
};

class FieldNode;

// The result of a search, so that the change that follows need not search again. Valid until that change.
struct FieldPlace {
  // The name is the one that was sought.
  HashField field;
  bool found = false;

  // In a packed hash. For a missing field, they are where it would be appended.
  uint32_t index = 0;
  uint32_t offset = 0;
  // In a table.
  FieldNode* node = nullptr;
  uint64_t hash = 0;
};

}  // namespace perigee
