#include "engine/context.h"

#include "engine/blocking.h"
#include "engine/engine.h"
#include "engine/session.h"

namespace perigee {

void Context::error(std::string_view text) {
  failed = true;
  engine.stats.count_error(text);
  reply.error(text);
}

void Context::fail_arity() const { fail(errors::wrong_arity(command.name)); }

bool Context::block(const Wait& wait) {
  if (origin != Origin::kClient || session.is_authoritative()) return false;
  engine.blocking().park(*this, wait);
  blocked = true;
  return true;
}

int64_t Context::longest_string() const { return session.is_authoritative() ? INT64_MAX : engine.limits.longest_bulk; }

}  // namespace perigee
