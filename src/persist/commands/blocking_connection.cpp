#include "persist/commands/blocking_connection.h"

#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>

#include "base/errors.h"
#include "base/scoped.h"

namespace perigee {

BlockingConnection::BlockingConnection(const std::string& host, const std::string& port, int timeout_ms)
    : timeout_ms_(timeout_ms) {
  constexpr std::string_view kCannotConnect = "IOERR error or timeout connecting to the client";
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_family = AF_UNSPEC, .ai_socktype = SOCK_STREAM};
  addrinfo* addresses = nullptr;
  if (::getaddrinfo(host.c_str(), port.c_str(), &hints, &addresses) != 0) fail(kCannotConnect);
  const ScopeExit release([&] { ::freeaddrinfo(addresses); });
  bool was_refused = false;
  for (const addrinfo* address = addresses; address != nullptr; address = address->ai_next) {
    socket_ = Descriptor(::socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    if (::connect(socket_.get(), address->ai_addr, address->ai_addrlen) == 0) return;
    if (errno != EINPROGRESS || !becomes_ready(POLLOUT)) continue;
    int error = 0;
    socklen_t size = sizeof(error);
    if (::getsockopt(socket_.get(), SOL_SOCKET, SO_ERROR, &error, &size) == 0 && error == 0) return;
    was_refused = true;
  }
  // Redis learns of a refusal only when it writes.
  fail(was_refused ? "IOERR error or timeout writing to target instance" : kCannotConnect);
}

bool BlockingConnection::becomes_ready(short events) const {
  pollfd watched{.fd = socket_.get(), .events = events};
  return uninterrupted([&] { return ::poll(&watched, 1, timeout_ms_); }) == 1;
}

void BlockingConnection::send(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = becomes_ready(POLLOUT) ? ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL) : -1;
    if (count < 0) fail("IOERR error or timeout writing to target instance");
    bytes.remove_prefix(static_cast<size_t>(count));
  }
}

std::string BlockingConnection::receive_line() {
  constexpr size_t kLongestLine = 16 * 1024;
  while (input_.view().find("\r\n") == std::string_view::npos) {
    char* const room = input_.prepare(kLongestLine);
    const bool readable = input_.size() < kLongestLine && becomes_ready(POLLIN);
    const ssize_t count = readable ? ::recv(socket_.get(), room, kLongestLine, 0) : -1;
    if (count <= 0) fail("IOERR error or timeout reading to target instance");
    input_.commit(room + count);
  }
  std::string line(input_.view().substr(0, input_.view().find("\r\n")));
  input_.consume(line.size() + 2);
  return line;
}

}  // namespace perigee
