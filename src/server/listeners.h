#pragma once

#include <asio/io_context.hpp>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/engine.h"
#include "server/tls.h"

namespace perigee {

// The sockets that clients connect to, and the settings that say where they are.
class Listeners {
 public:
  using OnAccept = std::function<void(Socket socket, TlsSession tls)>;

  Listeners(Engine& engine, asio::io_context& io, Tls& tls, OnAccept on_accept);
  ~Listeners();

  // Throws SettingError if an address cannot be had.
  void open();
  void close();

  // Whether `port auto` leaves the choice to the system.
  bool chooses_port() const { return !port_.has_value(); }
  // The first address, as a client would give it: "redis://127.0.0.1:6379" or "unix:///path".
  std::string url() const;

 private:
  class Acceptor;

  void add_settings();
  void add_info();
  int open_tcp(int port, bool secure);
  void open_unix();
  void reopen();

  Engine& engine_;
  asio::io_context& io_;
  Tls& tls_;
  OnAccept on_accept_;
  std::vector<std::shared_ptr<Acceptor>> acceptors_;

  std::optional<int64_t> port_ = 6379;
  int64_t tls_port_ = 0;
  std::string addresses_ = "* -::*";
  std::string unix_path_;
  uint32_t unix_mode_ = 0;
  int64_t backlog_ = 511;
};

}  // namespace perigee
