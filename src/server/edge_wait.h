#pragma once

// Waits for new input on a socket without a system call.
//
// Asio's own waits each cost one: async_wait re-arms epoll, and async_read_some first tries a read that a client who is
// waiting for its reply can never satisfy. That is about 7% of a request without a pipeline. Its reactor can do
// without, but only for an operation that reports the socket exhausted, so this is such an operation. It is the one
// place that uses Asio's internals.
//
// It completes when anything has arrived since it last did. So it suits only a reader who has taken all there was; and
// an end of input that arrived together with the last bytes goes unannounced.

#include <asio/basic_socket.hpp>  // brings the reactor, which cannot be included first
#include <asio/detail/reactor_op.hpp>
#include <memory>

#include "server/transport.h"

namespace perigee {

// It lives inside its Owner, keeps that alive while it waits, and then calls owner->on_input_announced().
template <typename Owner>
class EdgeWait : private asio::detail::reactor_op {
 public:
  explicit EdgeWait(Socket& socket)
      : reactor_op(
            {}, [](reactor_op*) { return done_and_exhausted; }, complete),
        reactor_(asio::use_service<asio::detail::reactor>(socket.get_executor().context())) {}

  void start(Socket& socket, std::shared_ptr<Owner> owner) {
    owner_ = std::move(owner);
    auto& state = (socket.*&SocketInternals::impl_).get_implementation();
    reactor_.start_op(asio::detail::reactor::read_op, state.socket_, state.reactor_data_, this, false, true);
  }

 private:
  struct SocketInternals : Socket {
    using Socket::impl_;
  };

  // There is no scheduler when the event loop is being destroyed.
  static void complete(void* scheduler, asio::detail::operation* base, const asio::error_code& /*error*/,
                       size_t /*bytes*/) {
    const auto owner = std::move(static_cast<EdgeWait*>(base)->owner_);
    if (scheduler != nullptr) owner->on_input_announced();
  }

  asio::detail::reactor& reactor_;
  std::shared_ptr<Owner> owner_;
};

}  // namespace perigee
