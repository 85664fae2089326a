#pragma once

#include <list>
#include <memory>

#include "engine/session.h"
#include "resp/request_parser.h"
#include "server/client_limits.h"
#include "server/edge_wait.h"
#include "server/transport.h"

namespace perigee {

class Network;

// One client's socket: it reads, runs whole commands in batches, and writes.
//
// A client that does not read its replies has its commands paused, but its input is still taken, so that a long
// pipeline written in one go cannot deadlock. Each turn gives a client one read and a slice of time.
class Connection final : public Link, public std::enable_shared_from_this<Connection> {
 public:
  Connection(Network& network, Transport transport);

  Session& session() { return session_; }
  size_t memory() const { return sizeof(Connection) - sizeof(Session) + session_.memory() + input_.capacity(); }

  void start() { await_input(); }
  // Sends the error in place of any service.
  void refuse(std::string_view error);

  // The two halves of a turn that wake() asks for: before the log is written, and after.
  void resume();
  void flush();

  // Ten times a second: time-outs, and spare memory.
  void review(int64_t now_ms);
  void close();
  // Closes it, and logs why.
  void drop(std::string_view reason);

  void wake() override;
  Info info() const override;
  size_t send_ahead(std::string_view first, std::string_view second) override;
  bool exchange(std::string& output, std::string& input, int wait_ms) override;
  size_t send_stream(std::string_view bytes) override;

  // For Network.
  std::list<std::shared_ptr<Connection>>::iterator place;
  bool scheduled = false;
  bool held = false;

 private:
  friend class EdgeWait<Connection>;
  struct Batch;

  void await_input();
  void await_room();
  void on_input_announced();
  void on_readable();
  void read_input();
  bool is_inside_long_string() const;
  bool may_run_commands() const;
  void run_commands();
  RequestParser::Status parse_batch(Batch& batch);
  bool run_batch(const Batch& batch);
  void after_commands();
  bool send_output();
  void count_sent(size_t bytes);
  bool is_over_output_limit();

  Network& network_;
  Engine& engine_;
  Transport transport_;
  EdgeWait<Connection> edge_wait_{transport_.socket()};
  Session session_;
  Buffer input_;
  RequestParser parser_;
  // How much of the unsent output answers the client's own commands. The rest was pushed at it.
  size_t solicited_bytes_ = 0;
  int64_t over_soft_limit_since_ms_ = 0;
  size_t recent_reads_ = 0;  // since the last review
  bool drained_ = false;     // the last read took all that the socket had
  bool owes_read_ = false;   // to find an end of input that EdgeWait may have missed
  bool awaiting_input_ = false;
  bool awaiting_room_ = false;
  bool input_ended_ = false;
  bool has_unrun_input_ = false;  // as opposed to only the start of a command
  bool running_ = false;          // its command is on the stack, so its buffers must be left alone
  bool active_ = false;           // since the last review
  bool closed_ = false;
};

}  // namespace perigee
