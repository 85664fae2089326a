#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/string_map.h"

namespace perigee {

// Values filed under prefixes. A text finds its own with one lookup for each length in use, however many there are.
template <typename Value>
class PrefixMap {
 public:
  size_t size() const { return values_.size(); }

  // Adds the prefix if need be.
  Value& operator[](std::string_view prefix) {
    const auto [place, is_new] = values_.try_emplace(std::string(prefix));
    if (is_new) ++counts_by_length_[prefix.size()];
    return place->second;
  }

  // It must be present.
  void erase(std::string_view prefix) {
    values_.erase(values_.find(prefix));
    if (--counts_by_length_[prefix.size()] == 0) counts_by_length_.erase(prefix.size());
  }

  // Visits the values of the prefixes that `text` begins with, shortest first.
  void for_each_beginning(std::string_view text, const auto& visit) {
    for (const auto& [length, count] : counts_by_length_) {
      if (length > text.size()) return;
      if (const auto found = values_.find(text.substr(0, length)); found != values_.end()) visit(found->second);
    }
  }

 private:
  StringMap<Value> values_;
  std::map<size_t, size_t> counts_by_length_;
};

}  // namespace perigee
