#include "engine/session.h"

#include "engine/engine.h"

namespace perigee {

Session::Session(Engine& engine, Link& transport, Role initial_role)
    : role(initial_role),
      link(transport),
      id(engine.next_session_id()),
      opened_at_ms(monotonic_ms()),
      active_at_ms(opened_at_ms),
      engine_(engine) {
  engine_.admit(*this);
}

Session::~Session() { engine_.forget(*this); }

size_t Session::memory() const {
  return sizeof(Session) + reply.buffer().capacity() + (transaction ? transaction->bytes : 0);
}

}  // namespace perigee
