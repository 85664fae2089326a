#include "server/connection.h"

#include <poll.h>

#include "base/scoped.h"
#include "server/network.h"

namespace perigee {
namespace {

constexpr size_t kReadSize = 64 * 1024;
constexpr size_t kReadAhead = 16;  // times what has arrived
constexpr size_t kMostReadsOfLongString = 3;
constexpr size_t kOutputThatPauses = 256 * 1024;
constexpr size_t kInputOfStranger = 256 * 1024;
constexpr size_t kReadsOfBusyClient = 8;
constexpr int64_t kTimeSliceUs = 1000;
constexpr int64_t kLongWorkUs = 25;
constexpr size_t kShortReplies = 1024;

// A browser can be made to send these, with commands in the request's body.
bool is_http(std::string_view word) {
  return equals_ignoring_case(word, "POST") || equals_ignoring_case(word, "Host:");
}

}  // namespace

struct Connection::Batch {
  static constexpr size_t kCapacity = 32;

  std::vector<std::string_view> words;
  Request requests[kCapacity];
  size_t input_sizes[kCapacity];
  size_t size = 0;
};

Connection::Connection(Network& network, Transport transport)
    : network_(network), engine_(network.engine()), transport_(std::move(transport)), session_(engine_, *this) {}

void Connection::refuse(std::string_view error) {
  session_.reply.error(error);
  session_.set(Session::kClosing, true);
  wake();
}

void Connection::wake() {
  network_.buffers.lend(session_.reply.buffer());
  network_.schedule(*this);
}

Link::Info Connection::info() const {
  asio::error_code ignored;
  const auto local = transport_.socket().local_endpoint(ignored);
  const auto remote = transport_.socket().remote_endpoint(ignored);
  const bool is_unix = local.protocol().family() == AF_UNIX;
  return {.address = endpoint_text(is_unix ? local : remote),
          .local_address = endpoint_text(local),
          .descriptor = transport_.descriptor(),
          .is_unix = is_unix,
          .is_local = is_local_endpoint(remote),
          .input_bytes = input_.size(),
          .input_capacity = input_.capacity()};
}

bool Connection::exchange(std::string& output, std::string& input, int wait_ms) {
  char room[4096];
  const auto [status, bytes] = output.empty() ? transport_.read(room) : transport_.write(output);
  if (status == Transport::Status::kMoved) {
    output.empty() ? input.append(room, bytes) : output.erase(0, bytes);
  } else if (status != Transport::Status::kClosed) {
    pollfd wanted{transport_.descriptor(), status == Transport::Status::kNeedsRoom ? short{POLLOUT} : short{POLLIN}};
    ::poll(&wanted, 1, wait_ms);
  }
  return status != Transport::Status::kClosed;
}

void Connection::await_input() {
  if (closed_ || input_ended_ || session_.is(Session::kInDebugger) || std::exchange(awaiting_input_, true)) return;
  // The cheap wait is for a busy client, whose leaving can go unnoticed until the next review. A blocked one's cannot.
  if (recent_reads_ >= kReadsOfBusyClient && drained_ && !session_.is(Session::kBlocked)) {
    return edge_wait_.start(transport_.socket(), shared_from_this());
  }
  transport_.socket().async_wait(Socket::wait_read,
                                 [self = shared_from_this()](const asio::error_code&) { self->on_input_announced(); });
}

void Connection::on_input_announced() {
  awaiting_input_ = drained_ = false;
  on_readable();
}

void Connection::on_readable() {
  if (closed_ || running_) return;
  // A long string is taken while it flows, so that few connections hold one and their buffers stay in the cache.
  size_t reads_left = kMostReadsOfLongString;
  do {
    read_input();
    if (closed_) return;
    run_commands();
  } while (!drained_ && is_inside_long_string() && --reads_left != 0);
  after_commands();
}

inline bool Connection::is_inside_long_string() const {
  return !transport_.is_secure() && !has_unrun_input_ && parser_.awaited() > input_.size();
}

void Connection::read_input() {
  if (session_.is(Session::kInDebugger)) return;
  network_.buffers.lend(input_);
  do {
    // A long string gets larger reads as it arrives, never for its declared length alone.
    const size_t missing = parser_.awaited() - std::min(parser_.awaited(), input_.size());
    const size_t wanted = kReadSize + std::min(missing, std::max(input_.room(), kReadAhead * input_.size()));
    char* const room = input_.prepare(wanted);
    const auto [status, bytes] = transport_.read({room, wanted});
    if (status == Transport::Status::kNeedsRoom) await_room();
    input_ended_ |= status == Transport::Status::kClosed;
    drained_ = bytes < wanted && !transport_.is_secure();
    if (status != Transport::Status::kMoved) break;
    ++recent_reads_;
    input_.commit(room + bytes);
    has_unrun_input_ = active_ = true;
    session_.input_bytes += bytes;
    engine_.stats.input_bytes += bytes;
    ++engine_.stats.reads;
  } while (transport_.has_buffered_input());

  if (transport_.failure() != nullptr) return drop(concat("TLS: ", transport_.failure()));
  const size_t held = input_.size() + (session_.transaction ? session_.transaction->bytes : 0);
  if (held >
      (session_.is(Session::kUnauthenticated) ? kInputOfStranger : static_cast<size_t>(network_.limits.input_bytes))) {
    ++engine_.stats.query_buffer_disconnections;
    drop("its input passed client-query-buffer-limit");
  }
}

bool Connection::may_run_commands() const {
  return session_.takes_commands() &&
         (session_.reply.buffer().size() < kOutputThatPauses || session_.role == Session::Role::kReplica);
}

// Returns how the input that follows the batch looks.
inline RequestParser::Status Connection::parse_batch(Batch& batch) {
  // AUTH lifts a stranger's limits, so its commands are parsed one at a time.
  const RequestParser::Limits limits{engine_.limits.longest_bulk, !session_.is(Session::kUnauthenticated)};
  const size_t most = limits.authenticated ? Batch::kCapacity : 1;
  size_t word_ends[Batch::kCapacity];
  batch.words.clear();
  batch.size = 0;
  parser_.release_words();

  auto status = RequestParser::Status::kComplete;
  for (std::string_view rest = input_.view(); batch.size < most; ++batch.size) {
    const auto result = parser_.parse(rest, limits, batch.words);
    status = result.status;
    if (status != RequestParser::Status::kComplete) break;
    batch.input_sizes[batch.size] = result.size;
    word_ends[batch.size] = batch.words.size();
    rest.remove_prefix(result.size);
  }
  for (size_t i = 0, first = 0; i < batch.size; first = word_ends[i++]) {
    const Argv argv(batch.words.data() + first, word_ends[i] - first);
    batch.requests[i] = {argv.empty() ? nullptr : engine_.commands.resolve(argv), argv};
  }
  return status;
}

// False if it stopped before the end.
inline bool Connection::run_batch(const Batch& batch) {
  Executor& executor = engine_.executor;
  const Stopwatch::Ticks slice = engine_.stopwatch.from_us(kTimeSliceUs);
  executor.prefetch(session_, {batch.requests, batch.size});
  for (size_t i = 0; i < batch.size; ++i) {
    const Request& request = batch.requests[i];
    if (request.command == nullptr && !request.argv.empty() && is_http(request.argv[0])) [[unlikely]] {
      engine_.log.warning("Dropped an HTTP request from " + info().address + ": it may be an attack through a browser");
      engine_.kill(session_);
      return false;
    }
    if (!request.argv.empty()) executor.submit(session_, request);
    input_.consume(batch.input_sizes[i]);
    if (!may_run_commands() || (executor.batch_ticks() > slice && !executor.is_running())) return false;
  }
  return true;
}

void Connection::run_commands() {
  if (!has_unrun_input_ || !may_run_commands()) return;
  const ScopedValue running(running_, true);
  network_.buffers.lend(session_.reply.buffer());
  engine_.executor.begin_batch();
  session_.active_at_ms = std::max(session_.active_at_ms, network_.last_tick_ms());

  Batch batch;
  batch.words.swap(network_.spare_words);
  while (has_unrun_input_) {
    const auto following = parse_batch(batch);
    if (!run_batch(batch)) {
      parser_.restart();
      has_unrun_input_ = !input_.empty();
      break;
    }
    // What ran may have changed the limits, so a fault counts only at the head of a batch.
    if (following == RequestParser::Status::kMalformed && batch.size == 0) {
      engine_.stats.count_error(parser_.error());
      refuse(parser_.error());
      has_unrun_input_ = false;
    } else if (following == RequestParser::Status::kIncomplete) {
      has_unrun_input_ = false;
    }
  }
  batch.words.swap(network_.spare_words);
  solicited_bytes_ = session_.reply.buffer().size();
}

void Connection::after_commands() {
  network_.buffers.reclaim_if_empty(input_);
  // Long work drives the kernel's code out of the cache, so short replies to it are cheaper to send with the others.
  const bool was_long_work = session_.reply.buffer().size() < kShortReplies &&
                             engine_.executor.batch_ticks() > engine_.stopwatch.from_us(kLongWorkUs);
  // Otherwise they wait for the end of the turn only if the log has something to write first.
  if (was_long_work || network_.has_turn_work() || session_.is(Session::kBlocked)) {
    wake();
  } else {
    flush();
  }
  await_input();
}

void Connection::resume() {
  if (closed_ || running_) return;
  if (std::exchange(owes_read_, false)) read_input();
  run_commands();
  network_.buffers.reclaim_if_empty(input_);
  await_input();
}

void Connection::review(int64_t now_ms) {
  if (std::exchange(recent_reads_, 0) >= kReadsOfBusyClient) {
    owes_read_ = true;
    wake();
  }
  if (std::exchange(active_, false)) {
    session_.active_at_ms = now_ms;
  } else if (input_.capacity() > 2 * input_.size() + 256) {
    // Half a command must not hold a whole read buffer.
    Buffer fitted;
    fitted.append(input_.view());
    input_ = std::move(fitted);
  }
  const int64_t idle_limit_ms = network_.limits.idle_seconds * 1000;
  const bool may_idle =
      session_.role != Session::Role::kClient ||
      session_.is(Session::kBlocked | Session::kSubscribed | Session::kMonitoring | Session::kInDebugger);
  if (idle_limit_ms != 0 && !may_idle && now_ms - session_.active_at_ms > idle_limit_ms) return close();
  const bool has_output = !session_.reply.buffer().empty() || session_.stream_bytes_owed != 0;
  if (has_output && is_over_output_limit()) drop("its output passed client-output-buffer-limit");
}

void Connection::drop(std::string_view reason) {
  engine_.log.warning(concat("Closing client ", session_.id, " at ", info().address, ": ", reason));
  close();
}

void Connection::close() {
  if (std::exchange(closed_, true)) return;
  engine_.kill(session_);
  transport_.close();
  input_ = {};
  session_.reply.buffer() = {};
  network_.remove(*this);
}

}  // namespace perigee
