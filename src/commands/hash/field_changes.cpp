#include "commands/hash/field_changes.h"

namespace perigee {

bool FieldChange::apply(const Context& ctx, Writer<Hash>& hash, const FieldPlace& place) {
  if (!place.found || (kind_ == Kind::kPersist && !place.field.expiry)) return false;
  erases() ? hash.erase_field(place) : hash.set_field_expiry(place, deadline_);
  changed_any_ = true;
  if (ctx.is_fed()) fed_names_.push_back(place.field.name);
  return true;
}

void FieldChange::announce(Context& ctx, Writer<Hash>& hash) {
  if (!changed_any_) return;
  hash.notify(EventClass::kHash, erases() ? "hdel" : deadline_ ? "hexpire" : "hpersist");
  if (!ctx.is_fed()) return;
  const NumberText count = integer_text(fed_names_.size());
  const NumberText time = integer_text(deadline_.value_or(0));
  const auto feed = [&](std::initializer_list<std::string_view> head) {
    fed_names_.insert(fed_names_.begin(), head);
    ctx.propagate(fed_names_);
  };
  switch (kind_) {
    case Kind::kErase: return feed({"HDEL", hash.key()});
    case Kind::kPersist: return feed({"HPERSIST", hash.key(), "FIELDS", count});
    case Kind::kExpire: return feed({"HPEXPIREAT", hash.key(), time, "FIELDS", count});
  }
}

void get_and_change_fields(Context& ctx, Writer<Hash>& hash, Argv names, FieldChange change) {
  ctx.reply.array(names.size());
  for (const auto name : names) {
    const FieldPlace place = hash.locate(name);
    place.found ? ctx.reply.bulk(place.field.value) : ctx.reply.null();
    change.apply(ctx, hash, place);
  }
  change.announce(ctx, hash);
}

void set_field_and_feed(Context& ctx, Writer<Hash>& hash, const FieldPlace& place, std::string_view value,
                        Expiry expiry) {
  hash.set(place, value, expiry);
  if (!ctx.is_fed()) return;
  const std::string_view name = place.field.name;
  ctx.propagate({"HSET", hash.key(), name, value});
  if (expiry) ctx.propagate({"HPEXPIREAT", hash.key(), integer_text(*expiry), "FIELDS", "1", name});
}

}  // namespace perigee
