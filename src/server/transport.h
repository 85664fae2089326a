#pragma once

#include <array>
#include <asio/generic/stream_protocol.hpp>
#include <asio/io_context.hpp>
#include <memory>
#include <span>
#include <string>
#include <string_view>

struct ssl_st;

namespace perigee {

using Socket = asio::generic::stream_protocol::socket::rebind_executor<asio::io_context::executor_type>::other;

struct TlsSessionDeleter {
  void operator()(ssl_st* session) const;
};
using TlsSession = std::unique_ptr<ssl_st, TlsSessionDeleter>;

// A connected socket, plain or TLS, that never blocks. Asio says when it is ready, and the bytes move here: that way a
// connection needs no buffer while it waits. A TLS handshake is part of the first reads and writes.
class Transport {
 public:
  enum class Status : uint8_t { kMoved, kNeedsInput, kNeedsRoom, kClosed };

  struct Result {
    Status status;
    size_t bytes = 0;
  };

  // `tls` may be null.
  Transport(Socket socket, TlsSession tls);

  Socket& socket() { return socket_; }
  const Socket& socket() const { return socket_; }
  int descriptor() const { return descriptor_; }
  bool is_secure() const { return tls_ != nullptr; }

  Result read(std::span<char> room);
  // After anything but kMoved, the next write must begin with the same bytes.
  Result write(std::string_view bytes);
  // Only without TLS.
  Result write_parts(const std::array<std::string_view, 3>& parts);

  // Whether TLS holds input that the socket will not announce.
  bool has_buffered_input() const;
  // Why TLS failed, if it did.
  const char* failure() const { return failure_; }

  void close();

 private:
  Result tls_result(int outcome, size_t bytes);

  Socket socket_;
  TlsSession tls_;
  int descriptor_;
  const char* failure_ = nullptr;
};

// "127.0.0.1:6379", "[::1]:6379" or "/path/to/socket:0".
std::string endpoint_text(const Socket::endpoint_type& endpoint);
bool is_local_endpoint(const Socket::endpoint_type& endpoint);

}  // namespace perigee
