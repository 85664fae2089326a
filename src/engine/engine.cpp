#include "engine/engine.h"

#include <algorithm>

#include "base/digest.h"
#include "engine/acl/acl.h"
#include "engine/blocking.h"
#include "engine/engine_settings.h"
#include "engine/info.h"
#include "engine/memory_limit.h"
#include "engine/metrics.h"
#include "engine/monitors.h"
#include "engine/pubsub.h"
#include "engine/session.h"
#include "engine/settings.h"
#include "engine/slow_log.h"
#include "engine/tracking.h"
#include "engine/watches.h"
#include "store/expiry.h"

namespace perigee {

Engine::Engine(Host& event_loop)
    : host(event_loop),
      random(Random::from_entropy()),
      store(clock, random),
      identity{.run_id = to_hex(secure_random_bytes(20)), .started_at_ms = monotonic_ms()},
      executor(*this),
      settings_(std::make_unique<Settings>()),
      info_(std::make_unique<InfoSections>()),
      blocking_(std::make_unique<Blocking>(*this)),
      watches_(std::make_unique<Watches>(store)),
      pubsub_(std::make_unique<PubSub>()),
      monitors_(std::make_unique<Monitors>()),
      slow_log_(std::make_unique<SlowLog>(stopwatch)),
      memory_limit_(std::make_unique<MemoryLimit>(*this)),
      active_expiry_(std::make_unique<ActiveExpiry>(store)),
      tracking_(std::make_unique<Tracking>(*this)),
      acl_(std::make_unique<Acl>(*this)),
      metrics_(std::make_unique<Metrics>(stats)) {
  add_engine_settings(*this);
}

Engine::~Engine() = default;

void Engine::start() {
  stopwatch.calibrate();
  slow_log().apply_settings();
  memory_limit().apply_settings();
  acl().start();
  for (Service* service : services_) service->start();
}

void Engine::tick() {
  executor.begin_batch();
  stopwatch.calibrate();
  slow_log().apply_settings();
  memory_limit().measure();
  metrics().sample(monotonic_us());
  if (std::erase_if(pauses_, [](const auto& pause) { return pause.second.until_ms <= monotonic_ms(); }) != 0)
    review_pauses();
  for (Service* service : services_) service->tick();
  executor.release_effects();
}

bool Engine::do_background_work() {
  constexpr int64_t kExpiryBudgetUs = 1000;
  constexpr int64_t kReclaimBudgetUs = 1000;
  executor.begin_batch();
  const int64_t start_us = monotonic_us();
  const bool more_to_expire = active_expiry().run(kExpiryBudgetUs);
  executor.release_effects();
  const int64_t expired_us = monotonic_us();
  const bool more_to_evict = memory_limit().enforce();
  slow_log().record_spike("expire-cycle", expired_us - start_us);
  slow_log().record_spike("eviction-cycle", monotonic_us() - expired_us);
  return store.reclaimer.run(kReclaimBudgetUs) || more_to_expire || more_to_evict;
}

void Engine::time_out_blocked_clients() {
  executor.begin_batch();
  blocking().time_out_due();
}

bool Engine::shut_down(const ShutdownRequest& request) {
  if (conditions.is_raised(Conditions::kBusy)) {
    pending_shutdown_ = request;
    host.request_turn();
    for (Service* service : services_) service->interrupt();
    return true;
  }
  try {
    // Last started, first stopped: replicas catch up before the data is saved.
    std::for_each(services_.rbegin(), services_.rend(), [&](Service* service) { service->prepare_shutdown(request); });
  } catch (const std::exception& error) {
    log.warning(concat(request.force ? "Stopping although it failed: " : "Not stopping: ", error.what()));
    if (!request.force) return false;
  }
  // Nothing may be acknowledged that the last save did not see.
  conditions.set(Conditions::kAllPaused, true);
  host.stop();
  return true;
}

void Engine::end_turn() {
  if (!executor.is_running()) {
    if (std::exchange(retries_postponed_, false)) {
      executor.begin_batch();
      blocking().retry(Wait::Reason::kPause);
    }
    if (tracking().enforce_limit()) host.request_turn();
    if (pending_shutdown_) shut_down(*std::exchange(pending_shutdown_, std::nullopt));
  }
  for (Service* service : services_) service->before_replies();
}

void Engine::admit(Session& session) {
  sessions_.emplace(session.id, &session);
  acl().log_out(session);
}

Session* Engine::find_session(uint64_t id) const {
  const auto found = sessions_.find(id);
  return found != sessions_.end() ? found->second : nullptr;
}

void Engine::detach(Session& session) const {
  blocking().cancel(session);
  watches().clear(session);
  pubsub().unsubscribe_all(session);
  monitors().remove(session);
  tracking().disable(session);
}

void Engine::forget(Session& session) {
  detach(session);
  if (sessions_.erase(session.id) == 0) return;
  for (Service* service : services_) service->on_session_closed(session);
}

void Engine::kill(Session& session) {
  session.set(Session::kKilled, true);
  forget(session);
  session.link.wake();
}

void Engine::dismiss(Session& session) {
  &session == executor.current_session() ? session.set(Session::kClosing, true) : kill(session);
}

void Engine::reset(Session& session) {
  detach(session);
  acl().log_out(session);
  session.transaction.reset();
  session.set(Session::kNoTouch | Session::kNoEvict, false);
  session.db = 0;
  session.name.clear();
  session.reply.set_resp3(false);
  session.reply_mode = Session::ReplyMode::kOn;
}

void Engine::pause(PauseCause cause, bool writes_only, int64_t until_ms) {
  Pause& pause = pauses_.try_emplace(cause, Pause{writes_only, until_ms}).first->second;
  pause = {pause.writes_only && writes_only, std::max(pause.until_ms, until_ms)};
  review_pauses();
}

void Engine::unpause(PauseCause cause) {
  if (pauses_.erase(cause) != 0) review_pauses();
}

void Engine::set_replica(bool is_replica) {
  is_replica_ = is_replica;
  review_pauses();
}

// What follows from a change waits for the running command to end: see deliver_events().
void Engine::review_pauses() {
  const bool all =
      std::any_of(pauses_.begin(), pauses_.end(), [](const auto& pause) { return !pause.second.writes_only; });
  conditions.set(Conditions::kWritesPaused, !pauses_.empty());
  conditions.set(Conditions::kAllPaused, all);
  pauses_changed_ = true;
  executor.release_effects();
}

bool Engine::has_effects() const { return !store.events.empty() || monitors().has_lines() || pauses_changed_; }

void Engine::deliver_events() {
  while (has_effects()) {
    monitors().deliver();
    store.events.drain([this](const Event& event) { deliver(event); });
    if (tracking().any()) tracking().send_batched();
    if (std::exchange(pauses_changed_, false)) {
      store.expiry_mode = is_replica_ || !pauses_.empty() ? ExpiryMode::kHide : ExpiryMode::kDelete;
      retries_postponed_ = true;
      host.request_turn();
    }
  }
}

void Engine::deliver(const Event& event) const {
  if (tracking().any()) tracking().on_event(event);
  switch (event.kind) {
    case Event::Kind::kKeyChanged:
    case Event::Kind::kKeyLapsed: watches().on_key_changed(event); [[fallthrough]];
    case Event::Kind::kKeyReady: return blocking().on_key_changed(event.db, event.subject);
    case Event::Kind::kFlushed:
    case Event::Kind::kSwapped:
      watches().on_database_replaced(event.db);
      return blocking().on_database_replaced(event.db);
    case Event::Kind::kKeyRead: return;
    case Event::Kind::kNotification: return pubsub().deliver_notification(event);
    case Event::Kind::kMessage: return pubsub().deliver(PubSub::Kind::kChannel, event.subject, event.detail);
    case Event::Kind::kShardMessage: return pubsub().deliver(PubSub::Kind::kShard, event.subject, event.detail);
  }
}

}  // namespace perigee
