#pragma once

#include <memory>
#include <vector>

#include "engine/engine.h"

namespace perigee {

class Persistence;

namespace replication {
class Dialer;
class Replication;
}  // namespace replication

// An engine with all its commands and services, and no network.
class Core {
 public:
  explicit Core(Host& host);
  ~Core();

  Engine& engine() { return engine_; }
  Persistence& persistence() { return *persistence_; }
  // Lets replication reach other servers, before Engine::start().
  void use_dialer(replication::Dialer& dialer);

  // Adds a service, before Engine::start().
  template <typename Part, typename... Arguments>
  Part& emplace(Arguments&... arguments) {
    auto part = std::make_unique<Part>(arguments...);
    Part& added = *part;
    services_.push_back(std::move(part));
    engine_.add_service(added);
    return added;
  }

 private:
  Engine engine_;
  std::vector<std::unique_ptr<Service>> services_;
  Persistence* persistence_ = nullptr;
  replication::Replication* replication_ = nullptr;
};

}  // namespace perigee
