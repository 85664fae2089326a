#include "server/core.h"

#include "commands/families.h"
#include "commands/test_mode/test_mode.h"
#include "persist/persistence.h"
#include "replication/replication.h"
#include "script/service.h"

namespace perigee {

Core::Core(Host& host) : engine_(host) {
  add_commands(engine_);
  emplace<TestMode>(engine_);
  engine_.add_service(*services_.emplace_back(make_scripting(engine_)));
  // After scripting, which it adds subcommands to and loads functions into.
  persistence_ = &emplace<Persistence>(engine_);
  replication_ = &emplace<replication::Replication>(engine_, *persistence_);
}

void Core::use_dialer(replication::Dialer& dialer) { replication_->node().dialer = &dialer; }

// Last added, first destroyed: each may use those before it.
Core::~Core() {
  while (!services_.empty()) {
    engine_.remove_service(*services_.back());
    services_.pop_back();
  }
}

}  // namespace perigee
