#pragma once

#include "engine/engine.h"
#include "persist/persistence_settings.h"

namespace perigee {

class Persistence final : public Service {
 public:
  explicit Persistence(Engine& engine) { add_persistence_settings(engine.settings(), settings_, {}); }

 private:
  PersistenceSettings settings_;
};

}  // namespace perigee
