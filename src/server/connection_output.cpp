// The half of Connection that writes.

#include "server/connection.h"
#include "server/network.h"

namespace perigee {

void Connection::await_room() {
  if (std::exchange(awaiting_room_, true)) return;
  transport_.socket().async_wait(Socket::wait_write, [self = shared_from_this()](const asio::error_code&) {
    self->awaiting_room_ = false;
    self->wake();
    // A TLS handshake may be what was waiting.
    self->on_readable();
  });
}

// False if the connection has been closed.
bool Connection::send_output() {
  Buffer& output = session_.reply.buffer();
  while (!output.empty() && !awaiting_room_) {
    const auto [status, bytes] = transport_.write(output.view());
    if (status == Transport::Status::kClosed) {
      close();
      return false;
    }
    if (status == Transport::Status::kNeedsRoom) await_room();
    if (status == Transport::Status::kNeedsInput) await_input();
    if (status != Transport::Status::kMoved) break;
    output.consume(bytes);
    count_sent(bytes);
  }
  return true;
}

void Connection::count_sent(size_t bytes) {
  active_ = true;
  solicited_bytes_ -= std::min(solicited_bytes_, bytes);
  session_.output_bytes += bytes;
  engine_.stats.output_bytes += bytes;
  ++engine_.stats.writes;
}

// Whatever goes wrong here, flush() meets again.
size_t Connection::send_ahead(std::string_view first, std::string_view second) {
  if (awaiting_room_ || transport_.is_secure() || network_.has_turn_work() || network_.holds_replies(*this)) return 0;
  Buffer& output = session_.reply.buffer();
  const size_t sent = transport_.write_parts({output.view(), first, second}).bytes;
  const size_t sent_of_output = std::min(sent, output.size());
  output.consume(sent_of_output);
  count_sent(sent);
  return sent - sent_of_output;
}

size_t Connection::send_stream(std::string_view bytes) {
  if (closed_ || awaiting_room_ || !session_.reply.buffer().empty()) return 0;
  const auto [status, sent] = transport_.write(bytes);
  if (status == Transport::Status::kNeedsRoom) await_room();
  if (status == Transport::Status::kClosed) {
    session_.set(Session::kKilled, true);
    wake();
  }
  session_.output_bytes += sent;
  return sent;
}

void Connection::flush() {
  if (closed_ || running_) return;
  // A blocked client that has gone must not be handed an element.
  if (session_.is(Session::kKilled) || (input_ended_ && session_.is(Session::kBlocked))) return close();
  if (session_.reply.has_overflowed()) return drop("its replies passed twice the sum of reply-size-limit and the data");
  Buffer& output = session_.reply.buffer();
  if (!output.empty() && network_.holds_replies(*this)) return;
  if (!send_output()) return;

  if (!output.empty()) {
    if (is_over_output_limit()) return drop("its output passed client-output-buffer-limit");
  } else if (session_.is(Session::kClosing) || (input_ended_ && !has_unrun_input_)) {
    return close();
  } else {
    if (session_.stream_bytes_owed == 0) over_soft_limit_since_ms_ = 0;
    network_.buffers.reclaim_if_empty(output);
    if (session_.role == Session::Role::kReplica) {
      for (Service* service : engine_.services()) service->on_replica_drained(session_);
    }
  }
  if (has_unrun_input_ && may_run_commands()) wake();
}

bool Connection::is_over_output_limit() {
  const auto& limits = network_.limits.output;
  const size_t unsent = session_.reply.buffer().size();
  const int64_t now_ms = monotonic_ms();
  bool over_soft = false;
  const auto passes = [&](const ClientLimits::Output& limit, size_t bytes) {
    if (limit.hard != 0 && std::cmp_greater(bytes, limit.hard)) return true;
    if (limit.soft == 0 || std::cmp_less_equal(bytes, limit.soft)) return false;
    over_soft = true;
    return over_soft_limit_since_ms_ != 0 && (now_ms - over_soft_limit_since_ms_) / 1000 >= limit.soft_seconds;
  };
  bool over = false;
  if (session_.role == Session::Role::kReplica) {
    over = passes(limits[ClientLimits::kReplica], unsent + session_.stream_bytes_owed);
  } else if (session_.is(Session::kSubscribed | Session::kMonitoring)) {
    over = passes(limits[ClientLimits::kSubscriber], unsent);
  } else {
    over = passes(limits[ClientLimits::kNormal], unsent) ||
           (session_.is(Session::kTracking) && passes(limits[ClientLimits::kSubscriber], unsent - solicited_bytes_));
  }
  if (!over_soft || over_soft_limit_since_ms_ == 0) over_soft_limit_since_ms_ = over_soft ? now_ms : 0;
  engine_.stats.output_buffer_disconnections += over ? 1 : 0;
  return over;
}

}  // namespace perigee
