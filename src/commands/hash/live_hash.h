#pragma once

#include <optional>
#include <string_view>

#include "store/store.h"
#include "types/hash.h"

namespace perigee {

// A hash as a read should see it. A missing key is an empty hash. Fields that are due are normally gone by the time
// that the key is found; a replica must wait for its primary to delete them, so here they are left out.
class LiveHash {
 public:
  // Throws if the key holds another type.
  LiveHash(Database& db, std::string_view key) : LiveHash(db.store(), db.read<Hash>(key)) {}
  LiveHash(const Store& store, const Hash* hash) : hash_(hash) {
    if (store.expiry_mode != ExpiryMode::kHide) return;
    const UnixMs now = store.clock.now_ms();
    hidden_before_ = store.clock.has_passed(now) ? now + 1 : now;
  }

  size_t size() const { return hash_ != nullptr ? hash_->size() - hash_->count_due(hidden_before_) : 0; }
  // The hash itself, unless it is missing or has something to hide.
  const Hash* whole() const { return hash_ != nullptr && is_live(hash_->next_expiry()) ? hash_ : nullptr; }

  std::optional<HashField> find(std::string_view name) const {
    if (hash_ == nullptr) return std::nullopt;
    const FieldPlace place = hash_->locate(name);
    return place.found && is_live(place.field.expiry) ? std::optional(place.field) : std::nullopt;
  }
  std::optional<std::string_view> get(std::string_view name) const {
    const auto field = find(name);
    return field ? std::optional(field->value) : std::nullopt;
  }

  void for_each(const auto& visit) const {
    if (hash_ != nullptr) hash_->for_each(only_live(visit));
  }
  uint64_t scan(uint64_t cursor, size_t count, const auto& visit) const {
    return hash_ != nullptr ? hash_->scan(cursor, count, only_live(visit)) : 0;
  }

 private:
  bool is_live(Expiry expiry) const { return !expiry || *expiry >= hidden_before_; }
  auto only_live(const auto& visit) const {
    return [this, &visit](const HashField& field) {
      if (is_live(field.expiry)) visit(field);
    };
  }

  const Hash* hash_;
  UnixMs hidden_before_ = INT64_MIN;
};

}  // namespace perigee
