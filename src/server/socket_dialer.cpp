#include "server/socket_dialer.h"

#include <asio/connect.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/posix/stream_descriptor.hpp>

namespace perigee {
namespace {

class SocketWire final : public replication::Wire {
  using TcpSocket = asio::basic_stream_socket<asio::ip::tcp, asio::io_context::executor_type>;

  // Asio calls a handler even after its socket has gone.
  template <typename Action>
  auto while_alive(Action action) const {
    return [action, alive = std::weak_ptr(life_)](const auto&... results) {
      if (!alive.expired()) action(results...);
    };
  }

 public:
  SocketWire(asio::io_context& io, const replication::Address& address, TlsSession tls, std::function<void()> on_ready)
      : resolver_(io),
        connecting_(std::make_shared<TcpSocket>(io)),
        tls_(std::move(tls)),
        on_ready_(std::move(on_ready)) {
    resolver_.async_resolve(
        address.host, concat(address.port), while_alive([this](const auto& error, const auto& found) {
          if (error) return end(error.message());
          asio::async_connect(*connecting_, found,
                              while_alive([this, kept = connecting_](const auto& last, const auto&) { adopt(last); }));
        }));
  }

  ~SocketWire() override {
    asio::error_code ignored;
    connecting_->close(ignored);
    if (transport_) transport_->close();
  }

  void send(std::string_view bytes) override {
    // Only acknowledgements pile up, and a primary that takes none of them is as good as gone.
    constexpr size_t kMostUnsent = 1 << 20;
    output_.append(bytes);
    flush();
    if (output_.size() > kMostUnsent) failure_ = "it has stopped reading";
  }

  size_t receive(Buffer& input) override {
    constexpr size_t kReadSize = 256 * 1024;
    if (!transport_) return 0;
    // A TLS handshake may have been waiting for input.
    flush();
    const size_t size_before = input.size();
    do {
      char* const room = input.prepare(kReadSize);
      const auto [status, bytes] = transport_->read({room, kReadSize});
      if (!has_moved(status)) break;
      input.commit(room + bytes);
    } while (transport_->has_buffered_input());
    return input.size() - size_before;
  }

  void await_input() override {
    if (!transport_ || std::exchange(awaits_input_, true)) return;
    transport_->socket().async_wait(Socket::wait_read, while_alive([this](const asio::error_code&) {
                                      awaits_input_ = false;
                                      announce();
                                    }));
  }

  const std::optional<std::string>& failure() const override { return failure_; }

  Link::Info info() const override { return info_; }

 private:
  // The owner may destroy this wire from inside the call.
  void announce() const { std::function<void()>{on_ready_}(); }

  void end(std::string reason) {
    failure_ = std::move(reason);
    announce();
  }

  void adopt(asio::error_code error) {
    if (error) return end(error.message());
    connecting_->set_option(asio::ip::tcp::no_delay(true), error);
    info_ = {.address = endpoint_text(connecting_->remote_endpoint(error)),
             .local_address = endpoint_text(connecting_->local_endpoint(error)),
             .descriptor = connecting_->native_handle(),
             .is_local = false};
    transport_.emplace(Socket(std::move(*connecting_)), std::move(tls_));
    announce();
  }

  void flush() {
    while (transport_ && !output_.empty() && !awaits_room_ && !failure_) {
      const auto [status, bytes] = transport_->write(output_.view());
      if (!has_moved(status)) return;
      output_.consume(bytes);
    }
  }

  bool has_moved(Transport::Status status) {
    if (status == Transport::Status::kClosed && !failure_)
      failure_ =
          transport_->failure() != nullptr ? concat("TLS: ", transport_->failure()) : "the connection was closed";
    if (status == Transport::Status::kNeedsRoom && !std::exchange(awaits_room_, true)) {
      transport_->socket().async_wait(Socket::wait_write, while_alive([this](const asio::error_code&) {
                                        awaits_room_ = false;
                                        flush();
                                      }));
    }
    return status == Transport::Status::kMoved;
  }

  std::shared_ptr<bool> life_ = std::make_shared<bool>();
  asio::ip::tcp::resolver resolver_;
  // Shared with async_connect, which looks at the socket once more after this wire has gone.
  std::shared_ptr<TcpSocket> connecting_;
  TlsSession tls_;
  std::optional<Transport> transport_;
  std::function<void()> on_ready_;
  Link::Info info_;
  Buffer output_;
  std::optional<std::string> failure_;
  bool awaits_input_ = false;
  bool awaits_room_ = false;
};

}  // namespace

SocketDialer::SocketDialer(Engine& engine, asio::io_context& io, Tls& tls) : engine_(engine), io_(io), tls_(tls) {
  engine.settings().add({.name = "tls-replication",
                         .value = bind_flag(uses_tls_),
                         .summary = "Connect to the primary with TLS, and give it tls-port as this server's port.",
                         .apply = [this] { check_settings(); }});
}

void SocketDialer::check_settings() {
  if (uses_tls_) tls_.load();
}

std::unique_ptr<replication::Wire> SocketDialer::dial(const replication::Address& address,
                                                      std::function<void()> on_ready) {
  return std::make_unique<SocketWire>(io_, address, uses_tls_ ? tls_.connect() : nullptr, std::move(on_ready));
}

int SocketDialer::own_port() const {
  const int tls_port = std::stoi(engine_.settings().find("tls-port")->value.get());
  return uses_tls_ && tls_port != 0 ? tls_port : engine_.identity.port;
}

void SocketDialer::watch(Descriptor pipe, std::function<void()> on_written) {
  struct Watch {
    asio::posix::stream_descriptor pipe;
    char byte = 0;
  };
  const auto watch = std::make_shared<Watch>(Watch{{io_, pipe.release()}});
  watch->pipe.async_read_some(asio::buffer(&watch->byte, 1),
                              [watch, on_written = std::move(on_written)](const asio::error_code& error, size_t) {
                                if (!error) on_written();
                              });
}

}  // namespace perigee
