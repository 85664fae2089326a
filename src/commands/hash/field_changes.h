#pragma once

#include <string_view>
#include <vector>

#include "engine/context.h"
#include "store/hash_writer.h"

// Changes to the life of fields, each with its notification, and a form for the feed that Redis 7.4 understands.
namespace perigee {

// One change, made to several fields.
class FieldChange {
 public:
  static FieldChange erase() { return {Kind::kErase, {}}; }
  static FieldChange persist() { return {Kind::kPersist, {}}; }
  // A time that has passed erases.
  static FieldChange expire(const Context& ctx, UnixMs deadline) {
    return ctx.is_past(deadline) ? erase() : FieldChange(Kind::kExpire, deadline);
  }

  bool erases() const { return kind_ == Kind::kErase; }

  // Says whether there was anything to change.
  bool apply(const Context& ctx, Writer<Hash>& hash, const FieldPlace& place);
  // Notifies and feeds, once for all the fields that were changed.
  void announce(Context& ctx, Writer<Hash>& hash);

 private:
  enum class Kind : uint8_t { kErase, kPersist, kExpire };

  FieldChange(Kind kind, Expiry deadline) : kind_(kind), deadline_(deadline) {}

  Kind kind_;
  Expiry deadline_;
  bool changed_any_ = false;
  std::vector<std::string_view> fed_names_;
};

// Replies with each field's value, before its change.
void get_and_change_fields(Context& ctx, Writer<Hash>& hash, Argv names, FieldChange change);

// Does not notify.
void set_field_and_feed(Context& ctx, Writer<Hash>& hash, const FieldPlace& place, std::string_view value,
                        Expiry expiry);

}  // namespace perigee
