#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace perigee {

class Session;
struct Context;

struct ShutdownRequest {
  std::optional<bool> save;  // as the settings say, if neither SAVE nor NOSAVE was given
  bool now = false;          // without waiting for replicas
  bool force = false;        // even if saving fails
};

// A part from a higher layer that takes part in the server's life: scripting, persistence, replication. Its
// constructor registers its commands, settings and INFO sections, and touches nothing outside the process.
class Service {
 public:
  virtual ~Service() = default;

  // Once the settings have been read, before any client is served. Throws, with a message for the operator, to stop.
  virtual void start() {}
  // Ten times a second, but not while a command is running.
  virtual void tick() {}

  // Once each turn of the event loop in which anything happened, before replies are sent.
  virtual void before_replies() {}
  // Whether this session's replies must wait. Call Host::request_turn() when that may have changed.
  virtual bool holds_replies(const Session& /*session*/) const { return false; }
  // All of a replica's output has been sent.
  virtual void on_replica_drained(Session& /*session*/) {}
  virtual void on_session_closed(Session& /*session*/) {}

  // Asked only while Conditions::kIntercepted is raised: an error to give in place of running the command.
  virtual std::optional<std::string> intercept(const Context& /*ctx*/) { return std::nullopt; }

  // A shutdown is waiting for the running command, which should be ended if it can be.
  virtual void interrupt() {}
  // The last chance to save. Throws to call the shutdown off.
  virtual void prepare_shutdown(const ShutdownRequest& /*request*/) {}

  // For CONFIG RESETSTAT.
  virtual void reset_statistics() {}

  // What it holds, for INFO and maxmemory.
  virtual size_t memory() const { return 0; }
};

// What the engine needs of the event loop that runs it.
class Host {
 public:
  // Handles whatever other clients have ready, without waiting. See Executor::serve_while_busy().
  virtual void poll() = 0;
  // Asks for before_replies() and a flush soon. Any thread may call it.
  virtual void request_turn() = 0;
  // Ends the event loop after this turn.
  virtual void stop() = 0;

 protected:
  ~Host() = default;
};

}  // namespace perigee
