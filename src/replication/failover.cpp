#include "replication/failover.h"

#include "replication/replication.h"

namespace perigee::replication {

void Failover::begin(Plan plan) {
  plan_ = std::move(plan);
  state_ = State::kCatchingUp;
  Engine& engine = owner_.node().engine;
  engine.log.notice("FAILOVER: writes are paused until a replica has them all");
  engine.pause(Engine::PauseCause::kFailover, true, INT64_MAX);
  owner_.ask_for_acknowledgements();
}

void Failover::advance() {
  if (state_ == State::kCatchingUp) return catch_up();
  const PrimaryLink* const link = owner_.link();
  const auto accepted = link != nullptr ? link->was_accepted() : std::nullopt;
  if (accepted) *accepted ? end() : abort("the replica refused to take over");
}

void Failover::catch_up() {
  for (const Replica& replica : owner_.replicas().all()) {
    const Address& address = replica.introduction().address;
    if (replica.applied >= owner_.node().history.offset() && address == plan_.target.value_or(address))
      return hand_over(address);
  }
  if (!plan_.deadline_ms || monotonic_ms() < *plan_.deadline_ms) return;
  plan_.is_forced&& plan_.target ? hand_over(*plan_.target) : abort("no replica caught up in time");
}

void Failover::hand_over(const Address& target) {
  state_ = State::kHandingOver;
  owner_.follow(target, true);
}

void Failover::abort(std::string_view reason) {
  owner_.node().engine.log.warning(concat("FAILOVER is called off: ", reason));
  if (state_ == State::kHandingOver) owner_.promote();
  end();
}

void Failover::end() {
  state_ = State::kNone;
  owner_.node().engine.unpause(Engine::PauseCause::kFailover);
}

}  // namespace perigee::replication
