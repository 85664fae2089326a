#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "store/database.h"

namespace perigee {

// What follows SORT's BY or GET: "#" for the element itself, "prefix*suffix" for the string whose key has the element
// in place of the star, or "prefix*suffix->field" for a field of that hash.
class SortPattern {
 public:
  explicit SortPattern(std::string_view text);

  bool names_keys() const { return names_keys_; }
  // Nothing if the key or the field is missing, or the key holds another type.
  std::optional<std::string_view> lookup(Database& db, std::string_view element);

 private:
  bool is_element_;
  bool names_keys_;
  size_t prefix_size_ = 0;
  std::string key_;  // the prefix, and after it the rest of the last key
  std::string_view suffix_;
  std::string_view field_;
};

}  // namespace perigee
