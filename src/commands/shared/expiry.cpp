#include "commands/shared/expiry.h"

namespace perigee {

bool delete_key(Context& ctx, KeyWriter& key) {
  if (!key.erase()) return false;
  key.notify(EventClass::kGeneric, "del");
  ctx.propagate({"DEL", key.key()});
  return true;
}

void expire_key(Context& ctx, KeyWriter& key, UnixMs deadline) {
  if (ctx.is_past(deadline)) {
    delete_key(ctx, key);
    return;
  }
  key.set_expiry(deadline);
  key.notify(EventClass::kGeneric, "expire");
  if (ctx.is_fed()) ctx.propagate({"PEXPIREAT", key.key(), integer_text(deadline)});
}

bool persist_key(Context& ctx, KeyWriter& key) {
  if (!key.expiry()) return false;
  key.set_expiry(std::nullopt);
  key.notify(EventClass::kGeneric, "persist");
  ctx.propagate({"PERSIST", key.key()});
  return true;
}

}  // namespace perigee
