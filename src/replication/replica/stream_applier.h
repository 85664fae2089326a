#pragma once

// Runs a primary's stream, unit by unit: one command, or all from MULTI to EXEC. A unit runs only once the whole of it
// has arrived, straight from the input, and is rolled back if any part fails. So the data is always exactly what the
// history's offset says.

#include <stdexcept>
#include <vector>

#include "replication/node.h"
#include "resp/request_parser.h"

namespace perigee::replication {

// A unit that cannot be applied. Asking for it again would not help.
class StreamFault : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class StreamApplier {
 public:
  StreamApplier(Node& node, Link& link);

  Session& session() { return session_; }

  // Applies the whole units at the front of `input`, and moves their bytes to the backlog. Throws StreamFault.
  void apply(Buffer& input);
  // Whether the primary has asked for an acknowledgement since the last call.
  bool take_question() { return std::exchange(was_asked_, false); }

 private:
  struct Unit {
    size_t requests_end;
    size_t input_end;
  };

  bool parse_batch(std::string_view input);
  bool find_end_of_unit(std::string_view input);
  bool parse_request(std::string_view input, size_t& at, Request& request);
  void run_unit(std::span<const Request> unit);
  void check(const Request& request) const;
  static void run_transaction(Context& ctx, Args args);

  Node& node_;
  Session session_;
  const CommandEntry* multi_;
  const CommandEntry* exec_;
  const CommandEntry* replconf_;
  // Runs transaction_ as one command, so that its effects are released together.
  CommandEntry transaction_runner_;
  std::span<const Request> transaction_;
  const Request* running_ = nullptr;

  RequestParser parser_;
  std::vector<std::string_view> words_;
  std::vector<Request> requests_;
  std::vector<Unit> units_;
  // How far a transaction has been searched for its end, which has yet to arrive.
  size_t searched_ = 0;
  bool was_asked_ = false;
};

}  // namespace perigee::replication
