#pragma once

#include <string>
#include <vector>

#include "engine/context.h"

namespace perigee {

// The clients that have called MONITOR.
class Monitors {
 public:
  bool any() const { return !sessions_.empty(); }
  void add(Session& session);
  void remove(Session& session);

  // Lines wait for deliver(), so that none lands in the middle of a reply.
  void record(const Context& ctx);
  bool has_lines() const { return !lines_.empty(); }
  void deliver();

 private:
  std::vector<Session*> sessions_;
  std::string lines_;
};

}  // namespace perigee
