#include "server/transport.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include <asio/ip/tcp.hpp>

#include "base/text.h"

namespace perigee {
namespace {

Transport::Result socket_result(ssize_t outcome, Transport::Status if_not_ready) {
  if (outcome > 0) return {Transport::Status::kMoved, static_cast<size_t>(outcome)};
  return {outcome < 0 && (errno == EAGAIN || errno == EINTR) ? if_not_ready : Transport::Status::kClosed};
}

asio::ip::tcp::endpoint as_tcp(const Socket::endpoint_type& endpoint) {
  asio::ip::tcp::endpoint tcp;
  std::memcpy(tcp.data(), endpoint.data(), std::min(endpoint.size(), tcp.capacity()));
  return tcp;
}

}  // namespace

void TlsSessionDeleter::operator()(ssl_st* session) const { SSL_free(session); }

Transport::Transport(Socket socket, TlsSession tls)
    : socket_(std::move(socket)), tls_(std::move(tls)), descriptor_(socket_.native_handle()) {
  if (!tls_) return;
  socket_.non_blocking(true);
  SSL_set_fd(tls_.get(), descriptor_);
}

Transport::Result Transport::tls_result(int outcome, size_t bytes) {
  if (outcome == 1) return {Status::kMoved, bytes};
  switch (SSL_get_error(tls_.get(), outcome)) {
    case SSL_ERROR_WANT_READ: return {Status::kNeedsInput};
    case SSL_ERROR_WANT_WRITE: return {Status::kNeedsRoom};
    default: break;
  }
  failure_ = ERR_reason_error_string(ERR_peek_error());
  ERR_clear_error();
  SSL_set_quiet_shutdown(tls_.get(), 1);
  return {Status::kClosed};
}

// recv() and send() would each take two locked instructions, in case the thread is cancelled.
Transport::Result Transport::read(std::span<char> room) {
  if (!tls_)
    return socket_result(::syscall(SYS_recvfrom, descriptor_, room.data(), room.size(), MSG_DONTWAIT, nullptr, nullptr),
                         Status::kNeedsInput);
  size_t bytes = 0;
  const int outcome = SSL_read_ex(tls_.get(), room.data(), room.size(), &bytes);
  return tls_result(outcome, bytes);
}

Transport::Result Transport::write(std::string_view bytes) {
  if (!tls_)
    return socket_result(
        ::syscall(SYS_sendto, descriptor_, bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL, nullptr, 0),
        Status::kNeedsRoom);
  size_t written = 0;
  const int outcome = SSL_write_ex(tls_.get(), bytes.data(), bytes.size(), &written);
  return tls_result(outcome, written);
}

Transport::Result Transport::write_parts(const std::array<std::string_view, 3>& parts) {
  std::array<iovec, 3> pieces;
  for (size_t i = 0; i < parts.size(); ++i) pieces[i] = {const_cast<char*>(parts[i].data()), parts[i].size()};
  const msghdr message{.msg_iov = pieces.data(), .msg_iovlen = pieces.size()};
  return socket_result(::sendmsg(descriptor_, &message, MSG_DONTWAIT | MSG_NOSIGNAL), Status::kNeedsRoom);
}

bool Transport::has_buffered_input() const { return tls_ && SSL_has_pending(tls_.get()) == 1; }

void Transport::close() {
  if (tls_ && SSL_is_init_finished(tls_.get()) == 1 && SSL_shutdown(tls_.get()) < 0) ERR_clear_error();
  tls_.reset();
  asio::error_code ignored;
  // A forked child may still hold the descriptor, and then closing it alone would tell the peer nothing.
  socket_.shutdown(Socket::shutdown_send, ignored);
  socket_.close(ignored);
}

std::string endpoint_text(const Socket::endpoint_type& endpoint) {
  if (endpoint.protocol().family() == AF_UNIX) {
    const std::string_view path(reinterpret_cast<const sockaddr_un*>(endpoint.data())->sun_path,
                                endpoint.size() - offsetof(sockaddr_un, sun_path));
    return concat(path.substr(0, path.find('\0')), ":0");
  }
  const auto tcp = as_tcp(endpoint);
  const std::string host = tcp.address().to_string();
  return tcp.address().is_v6() ? concat("[", host, "]:", tcp.port()) : concat(host, ":", tcp.port());
}

bool is_local_endpoint(const Socket::endpoint_type& endpoint) {
  return endpoint.protocol().family() == AF_UNIX || as_tcp(endpoint).address().is_loopback();
}

}  // namespace perigee
