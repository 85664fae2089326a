#include "server/network.h"

#include <netinet/tcp.h>

#include <algorithm>

#include "engine/info.h"
#include "engine/memory_limit.h"
#include "server/connection.h"

namespace perigee {
namespace {

constexpr std::string_view kProtectedModeError =
    "DENIED Perigee has no password, so it serves only its own machine (protected mode). To let others in, set one "
    "with "
    "--requirepass, or with PERIGEE_PASSWORD in a container. On a network that you trust, --protected-mode no lets "
    "everybody in without one.";

// These fail on a Unix socket, which needs none of them.
void tune_tcp(int descriptor, int64_t keepalive_seconds) {
  const auto set = [descriptor](int level, int name, int value) {
    ::setsockopt(descriptor, level, name, &value, sizeof(value));
  };
  set(IPPROTO_TCP, TCP_NODELAY, 1);
  if (keepalive_seconds == 0) return;
  constexpr int kProbes = 3;
  constexpr int64_t kLongestKeepalive = 32767;
  const auto idle = static_cast<int>(std::min(keepalive_seconds, kLongestKeepalive));
  set(SOL_SOCKET, SO_KEEPALIVE, 1);
  set(IPPROTO_TCP, TCP_KEEPIDLE, idle);
  set(IPPROTO_TCP, TCP_KEEPINTVL, std::max(idle / kProbes, 1));
  set(IPPROTO_TCP, TCP_KEEPCNT, kProbes);
}

}  // namespace

Network::Network(Engine& engine, asio::io_context& io)
    : limits(engine.settings()),
      tls(engine.settings()),
      listeners(engine, io, tls,
                [this](Socket socket, TlsSession session) { accept(std::move(socket), std::move(session)); }),
      engine_(engine) {
  engine.info().add("Clients", [this](InfoWriter& out) { out.field("maxclients", limits.most_clients); });
}

Network::~Network() { close_all(); }

void Network::accept(Socket socket, TlsSession tls_session) {
  tune_tcp(socket.native_handle(), limits.keepalive_seconds);
  const auto connection = std::make_shared<Connection>(*this, Transport(std::move(socket), std::move(tls_session)));
  connection->place = connections_.insert(connections_.end(), connection);
  connection->session().reply.set_ceiling(reply_ceiling());
  const bool needs_no_password = !connection->session().is(Session::kUnauthenticated);
  if (std::cmp_greater(connections_.size(), limits.most_clients)) {
    ++engine_.stats.rejected_connections;
    connection->refuse("ERR max number of clients reached");
  } else if (limits.protected_mode && needs_no_password && !connection->info().is_local) {
    ++engine_.stats.rejected_connections;
    connection->refuse(kProtectedModeError);
  } else {
    ++engine_.stats.connections;
    connection->start();
  }
}

void Network::remove(Connection& connection) { connections_.erase(connection.place); }

void Network::schedule(Connection& connection) {
  if (std::exchange(connection.scheduled, true)) return;
  if (scheduled_.empty()) engine_.host.request_turn();
  scheduled_.push_back(connection.shared_from_this());
}

bool Network::holds_replies(Connection& connection) {
  const auto& services = engine_.services();
  if (std::none_of(services.begin(), services.end(),
                   [&](const Service* service) { return service->holds_replies(connection.session()); })) {
    return false;
  }
  if (!std::exchange(connection.held, true)) held_.push_back(connection.shared_from_this());
  return true;
}

void Network::run_turn() {
  // A long script runs turns of its own from inside resume(), so each works on its own list.
  Connections due = std::exchange(scheduled_, {});
  for (const auto& connection : due) connection->scheduled = false;
  for (const auto& connection : due) connection->resume();
  engine_.end_turn();
  for (auto& connection : std::exchange(held_, {})) {
    connection->held = false;
    due.push_back(std::move(connection));
  }
  due.insert(due.end(), scheduled_.begin(), scheduled_.end());
  for (const auto& connection : due) connection->flush();
}

void Network::tick() {
  last_tick_ms_ = monotonic_ms();
  for (auto next = connections_.begin(); next != connections_.end();) (*next++)->review(last_tick_ms_);
  const size_t ceiling = reply_ceiling();
  for (const auto& connection : connections_) connection->session().reply.set_ceiling(ceiling);
  evict_largest_clients();
  buffers.trim();
  spare_words = std::vector<std::string_view>();
}

// Room to pop all the data, after reads that took all they may. Only a request that repeats itself can need more.
size_t Network::reply_ceiling() const {
  const auto largest_read = static_cast<size_t>(std::min(engine_.limits.largest_reply, INT64_MAX / 4));
  return 2 * (largest_read + engine_.store.bytes());
}

void Network::evict_largest_clients() {
  const int64_t limit = limits.total_memory(engine_.memory_limit().most_bytes);
  if (limit == 0) return;
  std::vector<std::pair<size_t, Connection*>> by_size;
  size_t total = 0;
  for (const auto& connection : connections_) {
    if (connection->session().role != Session::Role::kClient || connection->session().is(Session::kNoEvict)) continue;
    total += by_size.emplace_back(connection->memory(), connection.get()).first;
  }
  if (std::cmp_less_equal(total, limit)) return;
  for (std::sort(by_size.begin(), by_size.end()); std::cmp_greater(total, limit); by_size.pop_back()) {
    total -= by_size.back().first;
    by_size.back().second->drop("clients hold more than maxmemory-clients");
  }
}

void Network::close_all() {
  listeners.close();
  while (!connections_.empty()) connections_.front()->close();
  scheduled_.clear();
  held_.clear();
}

}  // namespace perigee
