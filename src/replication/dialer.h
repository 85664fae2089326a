#pragma once

// What replication needs of the network, beyond the sessions of its replicas.

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "engine/session.h"
#include "persist/file/descriptor.h"

namespace perigee::replication {

struct Address {
  std::string host;
  int port = 0;

  bool operator==(const Address&) const = default;
};

// A connection that this server has opened. Nothing here blocks, and its owner hears nothing after destroying it.
class Wire {
 public:
  virtual ~Wire() = default;

  // It may be called before the connection is there.
  virtual void send(std::string_view bytes) = 0;
  // Adds to `input` some of what has arrived, and says how much.
  virtual size_t receive(Buffer& input) = 0;
  // Asks for one call of `on_ready`, when there may be more to receive or the connection has ended.
  virtual void await_input() = 0;

  // Why it has ended.
  virtual const std::optional<std::string>& failure() const = 0;
  virtual Link::Info info() const = 0;
};

class Dialer {
 public:
  virtual std::unique_ptr<Wire> dial(const Address& address, std::function<void()> on_ready) = 0;
  // The port at which others reach this server, over the kind of connection that dial() makes.
  virtual int own_port() const = 0;
  // Calls `on_written` if a byte comes through the pipe before it is closed.
  virtual void watch(Descriptor pipe, std::function<void()> on_written) = 0;

 protected:
  ~Dialer() = default;
};

}  // namespace perigee::replication
