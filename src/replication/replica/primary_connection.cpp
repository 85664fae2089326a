#include "replication/replica/primary_connection.h"

#include "resp/encode.h"

namespace perigee::replication {

PrimaryConnection::PrimaryConnection(Node& node, ReplicaSet& replicas, const Address& primary, Wishes wishes,
                                     std::function<void()> on_ready)
    : node_(node), replicas_(replicas), wishes_(wishes), wire_(node.dialer->dial(primary, std::move(on_ready))) {
  greet();
  wire_->await_input();
}

Link::Info PrimaryConnection::info() const {
  Info info = wire_->info();
  info.input_bytes = input_.size();
  info.input_capacity = input_.capacity();
  return info;
}

void PrimaryConnection::send(std::initializer_list<std::string_view> command) {
  Buffer bytes;
  resp::append_command(bytes, as_argv(command));
  wire_->send(bytes.view());
  spoke_at_ms_ = monotonic_ms();
}

void PrimaryConnection::greet() {
  const auto say = [this](std::initializer_list<std::string_view> command) {
    send(command);
    ++unanswered_;
  };
  const ReplicationSettings& settings = node_.settings;
  awaits_login_ = !settings.password.empty();
  if (awaits_login_)
    settings.user.empty() ? say({"AUTH", settings.password}) : say({"AUTH", settings.user, settings.password});
  const int64_t port = settings.announced_port != 0 ? settings.announced_port : node_.dialer->own_port();
  say({"REPLCONF", "listening-port", integer_text(port)});
  if (!settings.announced_host.empty()) say({"REPLCONF", "ip-address", settings.announced_host});
  say({"REPLCONF", "capa", "eof", "capa", "psync2"});
  // Valkey sends hashes whose fields expire only to a replica that says it reads the snapshots of version 9.
  say({"REPLCONF", "version", "9.0.0"});
}

// The protocol counts from one: it asks for the first byte that is missing.
void PrimaryConnection::ask_for_stream() {
  const History& history = node_.history;
  const NumberText next = integer_text(history.offset() + 1);
  if (wishes_.takeover) {
    send({"PSYNC", history.id(), next, "FAILOVER"});
  } else if (history.is_recorded() && !wishes_.full_sync) {
    send({"PSYNC", history.id(), next});
  } else {
    wishes_.full_sync = true;
    send({"PSYNC", "?", "-1"});
  }
  phase_ = Phase::kAsking;
}

// A pause promises that the data will not change.
bool PrimaryConnection::must_hold_stream() const {
  const Conditions& conditions = node_.engine.conditions;
  return phase_ >= Phase::kLoading &&
         (conditions.is_raised(Conditions::kWritesPaused) || conditions.is_raised(Conditions::kAllPaused));
}

void PrimaryConnection::advance() {
  is_held_ = must_hold_stream();
  if (is_held_) return;
  if (phase_ == Phase::kLoading && snapshot_->is_read()) install_snapshot();
  if (phase_ == Phase::kLoading) return;
  if (applier_ && !applier_->session().takes_commands()) throw std::runtime_error("the connection was killed");

  if (const size_t count = wire_->receive(input_); count != 0) {
    node_.stats.input_bytes += count;
    heard_at_ms_ = monotonic_ms();
    if (applier_) applier_->session().input_bytes += count;
  }
  take_input();
  // What has arrived whole is worth loading even if the connection has ended: the next can go on from there.
  if (phase_ == Phase::kLoading || is_held_) return;
  if (const auto& failure = wire_->failure()) throw std::runtime_error(*failure);
  wire_->await_input();
}

void PrimaryConnection::take_input() {
  constexpr size_t kLongestLine = 4096;
  while (phase_ < Phase::kReceiving) {
    const size_t end = input_.view().find('\n');
    if (std::min(end, input_.size()) > kLongestLine) throw std::runtime_error("it does not speak Redis's protocol");
    if (end == std::string_view::npos) return;
    std::string line(input_.view().substr(0, end));
    input_.consume(end + 1);
    if (line.ends_with('\r')) line.pop_back();
    // Empty lines are signs of life.
    if (!line.empty()) take_line(line);
  }
  if (phase_ == Phase::kReceiving && snapshot_->take(input_)) phase_ = Phase::kLoading;
  is_held_ = must_hold_stream();
  if (phase_ != Phase::kStreaming || is_held_) return;
  applier_->session().active_at_ms = heard_at_ms_;
  applier_->apply(input_);
}

void PrimaryConnection::take_line(std::string_view line) {
  if (phase_ == Phase::kAsking) return take_answer(line);
  if (phase_ == Phase::kAwaitingSnapshot) {
    snapshot_.emplace(node_, line);
    phase_ = Phase::kReceiving;
    return;
  }
  // A primary may refuse any REPLCONF that it does not know.
  if (std::exchange(awaits_login_, false) && line[0] != '+')
    throw std::runtime_error(concat("it refused masterauth: ", line.substr(1)));
  if (--unanswered_ == 0) ask_for_stream();
}

void PrimaryConnection::take_answer(std::string_view line) {
  const auto words = split(line, ' ');
  const bool names_id = words.size() > 1 && words[1].size() == History::kIdLength;
  const Offset offset = words.size() > 2 ? parse_integer(words[2]).value_or(-1) : -1;
  if (words[0] == "+FULLRESYNC" && names_id && offset >= 0 && offset <= kLargestOffset) {
    node_.engine.log.notice("The primary is sending a snapshot");
    snapshot_id_ = words[1];
    snapshot_offset_ = offset;
    phase_ = Phase::kAwaitingSnapshot;
  } else if (words[0] == "+CONTINUE" && !wishes_.full_sync) {
    if (names_id && words[1] != node_.history.id()) {
      node_.history.branch(std::string(words[1]));
      replicas_.drop_all("the replication id has changed");
    }
    node_.engine.log.notice(concat("Going on with the primary's stream from offset ", node_.history.offset()));
    begin_streaming();
  } else {
    was_refused_ = true;
    throw std::runtime_error(concat("it refused PSYNC: ", line.substr(1)));
  }
}

void PrimaryConnection::install_snapshot() {
  try {
    StagedData data = snapshot_->release();
    const int stream_db = History::stream_db_of(data.aux);
    const size_t keys = data.keys;
    node_.engine.executor.begin_batch();
    perigee::install_snapshot(node_.engine, std::move(data));
    node_.history.stream_db = stream_db;
    node_.engine.log.notice(concat("Loaded ", keys, " keys from the primary's snapshot"));
  } catch (const std::exception& error) {
    throw std::runtime_error(concat("cannot load its snapshot: ", error.what()));
  }
  snapshot_.reset();
  replicas_.drop_all("the data has been replaced by a full sync");
  node_.history.adopt(std::move(snapshot_id_), snapshot_offset_);
  node_.persistence.restart_log();
  node_.engine.executor.release_effects();
  begin_streaming();
}

void PrimaryConnection::begin_streaming() {
  applier_.emplace(node_, static_cast<Link&>(*this));
  phase_ = Phase::kStreaming;
  heard_at_ms_ = monotonic_ms();
  acknowledge();
}

void PrimaryConnection::acknowledge() {
  const NumberText applied = integer_text(node_.history.offset());
  synced_.get() < 0 ? send({"REPLCONF", "ACK", applied})
                    : send({"REPLCONF", "ACK", applied, "FACK", integer_text(synced_.get())});
}

void PrimaryConnection::end_turn() {
  const bool was_killed = applier_ && !applier_->session().takes_commands();
  const bool has_work = is_held_ || was_killed || (phase_ == Phase::kLoading && snapshot_->is_read());
  if (has_work && !must_hold_stream()) {
    advance();
    node_.engine.host.request_turn();
  }
  if (!applier_) return;
  const bool has_synced_more = synced_.update(node_);
  if (applier_->take_question() || has_synced_more) acknowledge();
}

void PrimaryConnection::tick() {
  constexpr size_t kLargestIdleInput = 1 << 20;
  const int64_t now_ms = monotonic_ms();
  if (phase_ == Phase::kLoading || is_held_) heard_at_ms_ = now_ms;
  if (now_ms - heard_at_ms_ > node_.timeout_ms()) throw std::runtime_error("it has been silent for repl-timeout");
  if (input_.empty() && input_.capacity() > kLargestIdleInput) input_ = {};
  if (now_ms - spoke_at_ms_ < 900) return;
  if (phase_ == Phase::kStreaming) acknowledge();
  if (phase_ != Phase::kLoading) return;
  wire_->send("\n");
  spoke_at_ms_ = now_ms;
}

}  // namespace perigee::replication
