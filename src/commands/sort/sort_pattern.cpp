#include "commands/sort/sort_pattern.h"

#include "commands/hash/live_hash.h"

namespace perigee {

SortPattern::SortPattern(std::string_view text)
    : is_element_(text == "#"), names_keys_(text.find('*') != std::string_view::npos) {
  if (!names_keys_) return;
  prefix_size_ = text.find('*');
  key_ = text.substr(0, prefix_size_);
  suffix_ = text.substr(prefix_size_ + 1);
  if (const size_t arrow = suffix_.find("->"); arrow != std::string_view::npos && arrow + 2 < suffix_.size()) {
    field_ = suffix_.substr(arrow + 2);
    suffix_ = suffix_.substr(0, arrow);
  }
}

std::optional<std::string_view> SortPattern::lookup(Database& db, std::string_view element) {
  if (!names_keys_) return is_element_ ? std::optional(element) : std::nullopt;
  key_.resize(prefix_size_);
  const Entry* const entry = db.find(key_.append(element).append(suffix_));
  if (entry == nullptr || entry->type() != (field_.empty() ? ValueType::kString : ValueType::kHash))
    return std::nullopt;
  return field_.empty() ? entry->string() : LiveHash(db.store(), &entry->as<Hash>()).get(field_);
}

}  // namespace perigee
