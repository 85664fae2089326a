#include "replication/replica/primary_link.h"

namespace perigee::replication {

void PrimaryLink::attempt(FunctionRef<void()> step) {
  using enum PrimaryConnection::Phase;
  std::optional<std::string> failure;
  try {
    step();
  } catch (const StreamFault& fault) {
    is_halted_ = true;
    failure = concat("at offset ", node_.history.offset(), ", ", fault.what());
  } catch (const std::runtime_error& error) {
    failure = error.what();
  }
  if (connection_ && !was_accepted_ && (connection_->was_refused() || connection_->phase() > kAsking)) {
    was_accepted_ = !connection_->was_refused();
    wishes_.takeover = false;
  }
  if (is_up()) {
    wishes_.full_sync = false;
    failure_.clear();
    retry_delay_ms_ = 0;
  }
  if (failure) disconnect(*failure);
}

void PrimaryLink::disconnect(std::string_view reason) {
  // Each snapshot costs the primary a fork, so one that cannot be loaded is asked for ever more rarely.
  const bool had_snapshot = connection_ && connection_->phase() == PrimaryConnection::Phase::kLoading;
  const int64_t now_ms = monotonic_ms();
  retry_delay_ms_ = had_snapshot ? std::clamp<int64_t>(retry_delay_ms_ * 2, 1000, 60'000)
                                 : std::clamp<int64_t>(retry_delay_ms_ * 2, 10, 1000);
  retry_at_ms_ = is_up() ? now_ms : now_ms + retry_delay_ms_;
  if (is_up()) down_since_ms_ = now_ms;
  connection_.reset();
  has_unread_input_ = false;
  if (reason == failure_) return;
  failure_ = reason;
  const std::string name = concat(primary_.host, ":", primary_.port);
  node_.engine.log.warning(is_halted_ ? concat("Replication from ", name, " has stopped: ", reason,
                                               ". REPLICAOF starts it again, with a full sync.")
                                      : concat("No link to the primary ", name, ": ", reason));
}

void PrimaryLink::on_ready() {
  has_unread_input_ = !node_.is_between_commands();
  if (has_unread_input_) return;
  attempt([this] { connection_->advance(); });
  node_.engine.host.request_turn();
}

void PrimaryLink::end_turn() {
  if (has_unread_input_) on_ready();
  if (connection_) attempt([this] { connection_->end_turn(); });
  if (connection_ || is_halted_ || node_.dialer == nullptr || monotonic_ms() < retry_at_ms_) return;
  attempt([this] {
    connection_ = std::make_unique<PrimaryConnection>(node_, replicas_, primary_, wishes_, [this] { on_ready(); });
  });
}

void PrimaryLink::tick() {
  if (connection_ && !has_unread_input_) attempt([this] { connection_->tick(); });
}

}  // namespace perigee::replication
