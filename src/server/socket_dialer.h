#pragma once

#include <asio/io_context.hpp>

#include "engine/engine.h"
#include "replication/dialer.h"
#include "server/tls.h"

namespace perigee {

// Opens a replica's connection to its primary, plain or TLS.
class SocketDialer final : public replication::Dialer {
 public:
  SocketDialer(Engine& engine, asio::io_context& io, Tls& tls);

  // Throws SettingError if TLS is wanted, but cannot be had.
  void check_settings();

  std::unique_ptr<replication::Wire> dial(const replication::Address& address, std::function<void()> on_ready) override;
  int own_port() const override;
  void watch(Descriptor pipe, std::function<void()> on_written) override;

 private:
  Engine& engine_;
  asio::io_context& io_;
  Tls& tls_;
  bool uses_tls_ = false;
};

}  // namespace perigee
