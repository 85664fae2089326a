#include "support/socket_client.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <system_error>

#include "base/clock.h"
#include "base/text.h"
#include "resp/encode.h"
#include "resp/response_parser.h"

namespace perigee::test {
namespace {

constexpr int kPatienceSeconds = 60;

// False for a closed connection.
bool transferred(ssize_t outcome) {
  if (outcome < 0 && errno != EPIPE && errno != ECONNRESET)
    throw std::system_error(errno, std::generic_category(), "test client");
  return outcome > 0;
}

}  // namespace

SocketClient::SocketClient(uint16_t port) : socket_(::socket(AF_INET, SOCK_STREAM, 0)) {
  const timeval patience{.tv_sec = kPatienceSeconds};
  const int on = 1;
  ::setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
  ::setsockopt(socket_, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience));
  ::setsockopt(socket_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on));
  const sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  if (::connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof(address)) == 0) return;
  const int error = errno;
  ::close(socket_);
  throw std::system_error(error, std::generic_category(), "connect");
}

SocketClient::~SocketClient() { ::close(socket_); }

bool SocketClient::send_raw(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (!transferred(sent)) return false;
    bytes.remove_prefix(static_cast<size_t>(sent));
  }
  return true;
}

void SocketClient::finish_sending() const { ::shutdown(socket_, SHUT_WR); }

std::optional<Response> SocketClient::receive() {
  while (true) {
    std::string_view unread = std::string_view(input_).substr(consumed_);
    if (auto response = take_response(unread)) {
      consumed_ = input_.size() - unread.size();
      return response;
    }
    input_.erase(0, std::exchange(consumed_, 0));
    char chunk[64 * 1024];
    const ssize_t got = ::recv(socket_, chunk, sizeof(chunk), 0);
    if (!transferred(got)) return std::nullopt;
    input_.append(chunk, static_cast<size_t>(got));
  }
}

std::string SocketClient::receive_text() {
  const auto response = receive();
  return response ? response->to_string() : "(closed)";
}

std::string SocketClient::run(std::string_view line) {
  send(split_words(line).value());
  return receive_text();
}

std::string SocketClient::encode_command(const std::vector<std::string>& words) {
  Buffer bytes;
  resp::append_command(bytes, std::vector<std::string_view>(words.begin(), words.end()));
  return std::string(bytes.view());
}

bool eventually(FunctionRef<bool()> condition) {
  for (const int64_t deadline = monotonic_ms() + kPatienceSeconds * 1000; monotonic_ms() < deadline; ::usleep(2000)) {
    if (condition()) return true;
  }
  return false;
}

}  // namespace perigee::test
