#pragma once

#include <asio/io_context.hpp>
#include <list>
#include <memory>
#include <string_view>
#include <vector>

#include "engine/engine.h"
#include "server/buffer_pool.h"
#include "server/client_limits.h"
#include "server/listeners.h"
#include "server/tls.h"

namespace perigee {

class Connection;

// All the connections of one server, and their share of each turn of the event loop.
class Network {
 public:
  Network(Engine& engine, asio::io_context& io);
  ~Network();

  Engine& engine() const { return engine_; }

  // A turn: scheduled connections run what they can, the engine writes its log, and they send their replies.
  void run_turn();
  // Ten times a second.
  void tick();
  void close_all();

  // For Connection.
  void schedule(Connection& connection);
  void remove(Connection& connection);
  int64_t last_tick_ms() const { return last_tick_ms_; }
  // Whether the feed holds something that a service has yet to take.
  bool has_turn_work() const {
    ChangeFeed& feed = engine_.store.feed;
    return !feed.log().committed().empty() || !feed.replicas().committed().empty();
  }
  // If so, it is flushed again at the next turn.
  bool holds_replies(Connection& connection);

  ClientLimits limits;
  Tls tls;
  Listeners listeners;
  BufferPool buffers;
  std::vector<std::string_view> spare_words;

 private:
  using Connections = std::vector<std::shared_ptr<Connection>>;

  void accept(Socket socket, TlsSession tls_session);
  size_t reply_ceiling() const;
  void evict_largest_clients();

  Engine& engine_;
  std::list<std::shared_ptr<Connection>> connections_;
  Connections scheduled_;
  Connections held_;
  int64_t last_tick_ms_ = 0;
};

}  // namespace perigee
