#pragma once

#include <functional>
#include <memory>
#include <string>

#include "server/core.h"

namespace perigee {

// A whole server: a Core, its network, and the event loop that drives them on one thread.
class Instance {
 public:
  Instance();
  ~Instance();

  // For reading settings into, and adding services, before start().
  Core& core();
  Engine& engine() { return core().engine(); }

  // Opens the log and the sockets and loads the data. Throws, with a message for the operator.
  void start();
  // Serves until it is shut down.
  void run();

  // Whether `port auto` was given. Ask before start().
  bool chooses_port() const;
  std::string url() const;
  int64_t most_clients() const;

  // Makes SIGTERM and SIGINT shut it down. Only a program that owns the process should.
  void handle_signals();
  // Runs `work` on the server's thread. Any thread may call it.
  void post(std::function<void()> work);

 private:
  class Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace perigee
