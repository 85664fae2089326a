#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "perigee/response.h"

namespace perigee {

// A Perigee server inside your process, on a thread of its own.
//
//   perigee::Server server;
//   server.freeze_clock();
//   server.execute({"SET", "session", "abc", "EX", "60"});
//   server.advance_clock(std::chrono::seconds(60));
//   assert(server.execute({"GET", "session"}).is_null());
//
// Any number can run at once, and they share nothing. A server installs no signal handler, logger or allocator, and
// never forks. Any thread may call any of these functions.
class Server {
 public:
  // Returns once it is ready. `flags` are the command line's, and follow these defaults:
  //
  //   --test-mode yes --port auto --loglevel warning
  //
  // Throws std::runtime_error if it cannot start.
  explicit Server(const std::vector<std::string>& flags = {});
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  uint16_t port() const;
  // Such as "redis://127.0.0.1:41234".
  const std::string& url() const;

  // Runs a command without a socket or a password, and waits for its reply. An error reply is returned, not thrown.
  // All calls share one session, so SELECT and MULTI last. Throws std::runtime_error if the server has stopped.
  Response execute(const std::vector<std::string>& command);

  // The clock of expiry, TIME, stream ids and blocking time-outs. What becomes due has happened by the time that these
  // return. They throw std::runtime_error outside test mode.
  void freeze_clock();
  void set_clock(std::chrono::system_clock::time_point time);
  void advance_clock(std::chrono::milliseconds duration);
  void release_clock();

  // As SIGTERM would. It returns when the port is free and any data is saved. The destructor calls it.
  void stop();

 private:
  class Runner;
  std::unique_ptr<Runner> runner_;
};

}  // namespace perigee
