#include "replication/replication.h"

#include <chrono>
#include <thread>

#include "base/scoped.h"
#include "engine/blocking.h"

namespace perigee::replication {
namespace {

// Their commands are writes, or wait for what only a primary has.
void release_blocked_clients(Engine& engine) {
  for (const auto reason : {Wait::Reason::kKeys, Wait::Reason::kReplication}) {
    for (Session* session : engine.blocking().waiting_for(reason)) {
      engine.blocking().fail(
          *session, "UNBLOCKED force unblock from blocking operation, instance state changed (master -> replica?)");
      session->set(Session::kClosing, true);
    }
  }
}

}  // namespace

Replication::Replication(Engine& engine, Persistence& persistence) : node_{engine, persistence} {
  add_replication_settings(engine, node_.settings, [this] {
    review_conditions();
    node_.engine.host.request_turn();
  });
  add_role_commands(engine.commands, *this);
  add_sync_commands(engine.commands, *this);
  add_wait_commands(engine.commands, *this);
  add_replication_info(*this);
  persistence.saver().extra_aux = [this] { return node_.mark_snapshot(); };
}

void Replication::start() {
  const Recovered& recovered = node_.persistence.recovered();
  // Keys that were left out are a change that no stream has carried.
  if (recovered.expired_keys == 0) node_.history.adopt(recovered.aux);
  if (node_.history.is_recorded() && !node_.settings.primary) promote();
  review_conditions();
}

// Until the turn ends, the feed stays the backlog's source: the rest of a transaction may yet write.
void Replication::follow(const Address& primary, bool takeover) {
  Engine& engine = node_.engine;
  engine.log.notice(concat("This server is now a replica of ", primary.host, ":", primary.port));
  next_link_wishes_ = {.full_sync = link_ ? link_->is_halted() : next_link_wishes_.full_sync, .takeover = takeover};
  link_.reset();
  if (!std::exchange(node_.settings.primary, primary)) release_blocked_clients(engine);
  engine.set_replica(true);
  review_conditions();
  engine.host.request_turn();
}

void Replication::promote() {
  node_.engine.log.notice("This server is now a primary");
  link_.reset();
  next_link_wishes_ = {};
  node_.settings.primary.reset();
  node_.engine.set_replica(false);
  if (node_.history.is_recorded()) {
    node_.collect();
    node_.history.branch();
    node_.record_own_changes();
  }
  replicas_.drop_all("the replication id has changed");
  had_replicas_at_ms_ = monotonic_ms();
  review_conditions();
}

void Replication::start_link() {
  node_.stop_recording_own_changes();
  link_ =
      std::make_unique<PrimaryLink>(node_, replicas_, *node_.settings.primary, std::exchange(next_link_wishes_, {}));
}

void Replication::start_afresh() {
  constexpr std::string_view kReason = "the data was replaced by a command that cannot be replicated";
  replicas_.drop_all(kReason);
  node_.forget_history();
  if (link_) link_->disconnect(kReason);
}

void Replication::ask_for_acknowledgements() {
  wants_acknowledgements_ = true;
  node_.engine.host.request_turn();
}

void Replication::before_replies() {
  node_.collect();
  if (node_.is_between_commands()) change_between_commands();
  if (node_.history.is_recorded() || !replicas_.empty()) replicas_.send_to_all();
}

void Replication::change_between_commands() {
  if (node_.engine.store.feed.take_gap()) start_afresh();
  if (std::exchange(wants_acknowledgements_, false) && !replicas_.empty())
    node_.send_to_replicas({"REPLCONF", "GETACK", "*"});
  if (failover_.is_running()) failover_.advance();
  if (node_.settings.primary) {
    if (!link_) start_link();
    link_->end_turn();
    review_conditions();
  }
  wake_waiting_clients();
}

void Replication::wake_waiting_clients() {
  const bool has_news = replicas_.take_news();
  if (has_news) review_conditions();
  Engine& engine = node_.engine;
  if (engine.blocking().session_count() == 0) return;
  const LogWriter& log = node_.persistence.log();
  const std::pair log_now{log.state(), log.synced_position()};
  if (std::exchange(log_last_seen_, log_now) == log_now && !has_news) return;
  engine.executor.begin_batch();
  engine.blocking().retry(Wait::Reason::kReplication);
}

void Replication::on_session_closed(Session& session) {
  // A replica may come and go between two ticks.
  if (!replicas_.empty()) had_replicas_at_ms_ = monotonic_ms();
  replicas_.forget(session);
}

void Replication::tick() {
  const ReplicationSettings& settings = node_.settings;
  const int64_t now_ms = monotonic_ms();
  if (link_) link_->tick();
  replicas_.tick();
  review_conditions();
  if (!replicas_.empty() || settings.primary) had_replicas_at_ms_ = now_ms;

  // A failover waits for the stream's end, which must then stand still.
  if (replicas_.empty() || settings.primary || failover_.is_running()) {
    pinged_at_ms_ = now_ms;
  } else if (now_ms - pinged_at_ms_ >= settings.ping_seconds * 1000) {
    pinged_at_ms_ = now_ms;
    node_.send_to_replicas({"PING"});
  }
  if (node_.history.is_recorded() && settings.backlog_ttl_seconds != 0 &&
      now_ms - had_replicas_at_ms_ > settings.backlog_ttl_seconds * 1000) {
    node_.engine.log.notice("The backlog is dropped: no replica has come within repl-backlog-ttl");
    node_.forget_history();
  }
}

void Replication::review_conditions() {
  const ReplicationSettings& settings = node_.settings;
  const auto set = [&conditions = node_.engine.conditions](Conditions::Kind kind, bool raised, std::string_view error) {
    if (conditions.is_raised(kind) != raised) conditions.set(kind, raised, error);
  };
  const bool follows = settings.primary.has_value();
  // Writes that a failover has paused must wait for its outcome.
  set(Conditions::kReadOnlyReplica, follows && settings.read_only && !failover_.is_running(), errors::kReadOnlyReplica);
  set(Conditions::kStaleReplica, follows && !settings.serves_stale_data && !is_link_up() && !failover_.is_running(),
      "MASTERDOWN Link with MASTER is down and replica-serve-stale-data is set to 'no'.");
  set(Conditions::kTooFewReplicas,
      !follows && settings.greatest_lag_seconds != 0 && replicas_.count_in_touch() < settings.least_replicas,
      "NOREPLICAS Not enough good replicas to write.");
}

// Other clients are refused meanwhile, as during a long script. A second shutdown ends the wait.
void Replication::prepare_shutdown(const ShutdownRequest& request) {
  node_.collect();
  const auto count_behind = [this, end = node_.history.offset()] {
    return replicas_.count([end](const Replica& replica) {
      return replica.phase() == Replica::Phase::kOnline && !replica.has_caught_up(end);
    });
  };
  if (std::exchange(is_hurried_, false) || count_behind() == 0) return;
  node_.send_to_replicas({"REPLCONF", "GETACK", "*"});
  replicas_.send_to_all();
  const int64_t deadline_ms = monotonic_ms() + (request.now ? 0 : node_.settings.shutdown_seconds * 1000);
  const ScopedValue waiting(awaits_replicas_, true);
  while (count_behind() != 0 && !is_hurried_ && monotonic_ms() < deadline_ms) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    node_.engine.executor.serve_while_busy("BUSY The server is shutting down, and waits for its replicas to catch up.");
  }
  if (count_behind() != 0)
    node_.engine.log.warning(concat(count_behind(), " of the replicas may lack the last writes"));
}

// What is kept for a slow replica is left out: evicting adds to that, so counting it would feed on itself.
size_t Replication::memory() const {
  return std::min(node_.history.backlog.memory(), static_cast<size_t>(node_.settings.backlog_bytes));
}

}  // namespace perigee::replication
