#include "server/listeners.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <asio/basic_socket_acceptor.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/ip/v6_only.hpp>
#include <asio/local/stream_protocol.hpp>
#include <asio/steady_timer.hpp>

#include "engine/info.h"

namespace perigee {
namespace {

constexpr int64_t kHighestPort = 65535;

// Whether this machine simply lacks the address, which a leading dash in `bind` excuses.
bool is_absent_address(const asio::error_code& error) {
  return error.value() == EADDRNOTAVAIL || error.value() == EAFNOSUPPORT || error.value() == EPROTONOSUPPORT;
}

asio::ip::tcp::endpoint resolve_bind_address(asio::io_context& io, std::string_view host, int port) {
  if (host == "*") host = "0.0.0.0";
  if (host == "::*") host = "::";
  asio::error_code not_numeric;
  const auto address = asio::ip::make_address(host, not_numeric);
  if (!not_numeric) return {address, static_cast<uint16_t>(port)};
  return *asio::ip::tcp::resolver(io).resolve(host, concat(port)).begin();
}

Binding bind_port_or_auto(std::optional<int64_t>& port) {
  const auto set = [&port](std::string_view text) {
    int64_t number = 0;
    const bool automatic = equals_ignoring_case(text, "auto");
    if (!automatic) bind_integer(number, 0, kHighestPort).set(text);
    port = automatic ? std::nullopt : std::optional(number);
  };
  return {[&port] { return port ? concat(*port) : "auto"; }, set, "integer | auto"};
}

Binding bind_file_mode(uint32_t& mode) {
  const auto set = [&mode](std::string_view text) {
    uint32_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, 8);
    if (error != std::errc() || end != text.data() + text.size() || value > 0777)
      throw SettingError("argument must be between 0 and 777 in octal");
    mode = value;
  };
  return {[&mode] { return fmt::format("{:o}", mode); }, set, "octal"};
}

}  // namespace

class Listeners::Acceptor : public std::enable_shared_from_this<Acceptor> {
 public:
  Acceptor(Listeners& owner, const Socket::endpoint_type& endpoint, bool secure)
      : owner_(owner), socket_(owner.io_, endpoint.protocol()), pause_(owner.io_), secure_(secure) {
    if (endpoint.protocol().family() == AF_INET6) socket_.set_option(asio::ip::v6_only(true));
    socket_.set_option(asio::socket_base::reuse_address(true));
    socket_.bind(endpoint);
    socket_.non_blocking(true);
    address_ = endpoint_text(socket_.local_endpoint());
  }

  const std::string& address() const { return address_; }
  bool secure() const { return secure_; }
  bool is_unix() const { return socket_.local_endpoint().protocol().family() == AF_UNIX; }

  void listen() {
    socket_.listen(static_cast<int>(owner_.backlog_));
    wait();
  }

  void close() {
    if (is_unix()) ::unlink(owner_.unix_path_.c_str());
    socket_.close();
    pause_.cancel();
  }

 private:
  void wait() {
    socket_.async_wait(Socket::wait_read, [self = shared_from_this()](const asio::error_code& error) {
      if (!error && self->socket_.is_open()) self->accept_waiting();
    });
  }

  void accept_waiting() {
    constexpr int kMostEachTurn = 128;
    for (int i = 0; i < kMostEachTurn; ++i) {
      asio::error_code error;
      Socket client(owner_.io_);
      socket_.accept(client, error);
      if (error == asio::error::would_block) break;
      if (error == asio::error::connection_aborted) continue;
      if (error) return pause(error);
      failing_ = false;
      owner_.on_accept_(std::move(client), secure_ ? owner_.tls_.accept() : nullptr);
    }
    wait();
  }

  // With no descriptors left the socket stays readable, and waiting on it would spin.
  void pause(const asio::error_code& error) {
    if (!std::exchange(failing_, true)) owner_.engine_.log.warning("Cannot accept clients for now: " + error.message());
    pause_.expires_after(std::chrono::milliseconds(100));
    pause_.async_wait([self = shared_from_this()](const asio::error_code&) {
      if (self->socket_.is_open()) self->wait();
    });
  }

  Listeners& owner_;
  asio::basic_socket_acceptor<asio::generic::stream_protocol> socket_;
  asio::steady_timer pause_;
  std::string address_;
  bool secure_;
  bool failing_ = false;
};

Listeners::Listeners(Engine& engine, asio::io_context& io, Tls& tls, OnAccept on_accept)
    : engine_(engine), io_(io), tls_(tls), on_accept_(std::move(on_accept)) {
  add_settings();
  add_info();
}

Listeners::~Listeners() { close(); }

void Listeners::add_settings() {
  Settings& settings = engine_.settings();
  const auto apply = [this] { reopen(); };
  settings.add({.name = "port",
                .value = bind_port_or_auto(port_),
                .summary = "The TCP port: 0 for none, or auto for any that is free.",
                .apply = apply});
  settings.add({.name = "tls-port",
                .value = bind_integer(tls_port_, 0, kHighestPort),
                .summary = "The port for TLS. 0 for none.",
                .apply = apply});
  settings.add(
      {.name = "bind",
       .value = bind_text(addresses_, "addresses"),
       .summary = "The addresses to listen on. One that begins with a dash may be absent. In test mode, loopback.",
       .flags = Setting::kWords,
       .apply = apply});
  settings.add({"unixsocket", bind_text(unix_path_, "path"), "A Unix socket to listen on.", Setting::kFixed});
  settings.add(
      {"unixsocketperm", bind_file_mode(unix_mode_), "Its permissions. 0 leaves them to the umask.", Setting::kFixed});
  settings.add({"tcp-backlog", bind_integer(backlog_, 0, INT32_MAX), "Connections that may wait to be accepted.",
                Setting::kFixed});
}

void Listeners::add_info() {
  engine_.info().add("Server", [this](InfoWriter& out) {
    for (size_t i = 0; i < acceptors_.size(); ++i) {
      const Acceptor& acceptor = *acceptors_[i];
      const size_t colon = acceptor.address().rfind(':');
      out.field(concat("listener", i),
                concat("name=",
                       acceptor.is_unix()  ? "unix"
                       : acceptor.secure() ? "tls"
                                           : "tcp",
                       ",bind=", acceptor.address().substr(0, colon), ",port=", acceptor.address().substr(colon + 1)));
    }
  });
}

// Returns the port. If the system chooses it for the first address, the others follow.
int Listeners::open_tcp(int port, bool secure) {
  for (std::string_view host : split(addresses_, ' ')) {
    const bool optional = host.starts_with('-');
    host.remove_prefix(optional ? 1 : 0);
    if (host.empty()) continue;
    try {
      const auto acceptor = std::make_shared<Acceptor>(*this, resolve_bind_address(io_, host, port), secure);
      acceptor->listen();
      acceptors_.push_back(acceptor);
      port = std::stoi(acceptor->address().substr(acceptor->address().rfind(':') + 1));
    } catch (const asio::system_error& error) {
      if (optional && (is_absent_address(error.code()) || (chooses_port() && !secure))) continue;
      throw SettingError(concat("Unable to listen on this port, ", port, ", at ", host, ": ", error.code().message()));
    }
  }
  return port;
}

void Listeners::open_unix() {
  try {
    const asio::local::stream_protocol::endpoint endpoint(unix_path_);
    // A socket that a dead server left behind is replaced. A live one, or any other file, is not.
    asio::error_code refusal;
    asio::local::stream_protocol::socket(io_).connect(endpoint, refusal);
    struct stat existing {};
    if (refusal && ::lstat(unix_path_.c_str(), &existing) == 0 && S_ISSOCK(existing.st_mode))
      ::unlink(unix_path_.c_str());
    acceptors_.push_back(std::make_shared<Acceptor>(*this, endpoint, false));
    if (unix_mode_ != 0 && ::chmod(unix_path_.c_str(), unix_mode_) != 0)
      throw asio::system_error(errno, asio::system_category());
    acceptors_.back()->listen();
  } catch (const asio::system_error& error) {
    throw SettingError(concat("cannot listen on ", unix_path_, ": ", error.code().message()));
  }
}

void Listeners::open() {
  const bool private_by_default = engine_.identity.test_mode || engine_.identity.embedded;
  if (private_by_default && addresses_ == engine_.settings().find("bind")->default_value &&
      !engine_.settings().find("bind")->given) {
    addresses_ = "127.0.0.1 -::1";
  }
  if (tls_port_ != 0) tls_.load();
  engine_.identity.port = port_ != 0 ? open_tcp(static_cast<int>(port_.value_or(0)), false) : 0;
  if (tls_port_ != 0) open_tcp(static_cast<int>(tls_port_), true);
  if (!unix_path_.empty()) open_unix();
  if (acceptors_.empty()) throw SettingError("there is nothing to listen on: give a port, a tls-port or a unixsocket");
  if (!port_) port_ = engine_.identity.port;
}

void Listeners::close() {
  for (const auto& acceptor : std::exchange(acceptors_, {})) acceptor->close();
}

void Listeners::reopen() {
  close();
  open();
}

std::string Listeners::url() const {
  const Acceptor& first = *acceptors_.front();
  if (first.is_unix()) return "unix://" + unix_path_;
  std::string address = first.address();
  if (address.starts_with("0.0.0.0:")) address.replace(0, 7, "127.0.0.1");
  if (address.starts_with("[::]:")) address.replace(0, 4, "[::1]");
  return (first.secure() ? "rediss://" : "redis://") + address;
}

}  // namespace perigee
