#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/function_ref.h"
#include "perigee/response.h"

namespace perigee::test {

// A blocking client on loopback. Anything that takes a minute throws, so that a hung server fails its test.
class SocketClient {
 public:
  explicit SocketClient(uint16_t port);
  SocketClient(const SocketClient&) = delete;
  SocketClient& operator=(const SocketClient&) = delete;
  ~SocketClient();

  // False if the server has closed the connection.
  bool send_raw(std::string_view bytes) const;
  bool send(const std::vector<std::string>& words) const { return send_raw(encode_command(words)); }
  void finish_sending() const;

  // Nothing if the server has closed the connection.
  std::optional<Response> receive();
  // As Response::to_string() writes it, or "(closed)".
  std::string receive_text();

  // Sends a line such as `SET key "two words"` as an array, and returns receive_text().
  std::string run(std::string_view line);

  static std::string encode_command(const std::vector<std::string>& words);

 private:
  int socket_;
  std::string input_;
  size_t consumed_ = 0;
};

// Polls until the condition holds. False if a minute passes first.
bool eventually(FunctionRef<bool()> condition);

}  // namespace perigee::test
