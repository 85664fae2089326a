#pragma once

#include <memory>
#include <vector>

#include "engine/engine.h"

namespace perigee {

class Persistence;

// An engine with all its commands and services, and no network.
class Core {
 public:
  explicit Core(Host& host);
  ~Core();

  Engine& engine() { return engine_; }
  Persistence& persistence() { return *persistence_; }

  // For a service that needs more than the engine. Call it before start().
  void add(std::unique_ptr<Service> service);

 private:
  Engine engine_;
  std::vector<std::unique_ptr<Service>> services_;
  Persistence* persistence_ = nullptr;
};

}  // namespace perigee
