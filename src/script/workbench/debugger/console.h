#pragma once

// The debugger's side of the protocol of `redis-cli --ldb`. A request is a command of the debugger, and its answer is
// an array of status lines. The last such array ends with <endsession>, and the script's own reply follows it.

#include <optional>
#include <string>
#include <vector>

#include "base/function_ref.h"
#include "engine/session.h"
#include "resp/request_parser.h"

namespace perigee::script {

class Console {
 public:
  explicit Console(Link& link) : link_(link) {}

  // Adds a line to the next answer.
  void say(std::string_view line);
  // Sends the answer, and waits for a request. Nothing if the client has gone or talks nonsense, or if `may_wait`,
  // which is asked a hundred times a second, says no.
  std::optional<std::vector<std::string>> ask(FunctionRef<bool()> may_wait);
  bool is_connected();
  // The last answer, for the caller to send.
  std::string farewell();

 private:
  void close_answer();
  bool exchange(int wait_ms);

  Link& link_;
  RespWriter lines_;
  size_t line_count_ = 0;
  size_t dropped_lines_ = 0;
  std::string output_;
  std::string input_;
  RequestParser parser_;
};

}  // namespace perigee::script
