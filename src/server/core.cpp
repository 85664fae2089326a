#include "server/core.h"

#include "commands/families.h"
#include "persist/persistence.h"

namespace perigee {

Core::Core(Host& host) : engine_(host) {
  add_commands(engine_);
  // After scripting, which it adds subcommands to and loads functions into.
  auto persistence = std::make_unique<Persistence>(engine_);
  persistence_ = persistence.get();
  add(std::move(persistence));
}

// Last added, first destroyed: each may use those before it.
Core::~Core() {
  while (!services_.empty()) {
    engine_.remove_service(*services_.back());
    services_.pop_back();
  }
}

void Core::add(std::unique_ptr<Service> service) { engine_.add_service(*services_.emplace_back(std::move(service))); }

}  // namespace perigee
