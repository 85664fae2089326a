#pragma once

#include <optional>

#include "engine/service.h"
#include "engine/session.h"
#include "perigee/response.h"

namespace perigee {

// A client in the same process and on the executor's thread.
class LocalClient final : private Link {
 public:
  explicit LocalClient(Engine& engine, Session::Role role = Session::Role::kClient)
      : engine_(engine), session_(engine, *this, role) {}

  Session& session() { return session_; }

  // Runs a command, unless the session is blocked or closed. The reply waits for receive().
  void send(Argv argv);
  // The oldest reply or pushed message that has not been received.
  std::optional<Response> receive();

 private:
  void wake() override;
  Info info() const override { return {.address = "local:0", .local_address = "local:0"}; }

  Engine& engine_;
  Session session_;
};

// The host of an engine that has only local clients.
class IdleHost final : public Host {
 public:
  void poll() override {}
  void request_turn() override {}
  void stop() override {}
};

}  // namespace perigee
