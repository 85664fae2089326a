#include "engine/blocking.h"

#include "engine/engine.h"
#include "engine/session.h"

namespace perigee {
namespace {

void reply_timed_out(Context& ctx, Args /*args*/) { ctx.reply.null_array(); }

}  // namespace

void Blocking::park(const Context& ctx, const Wait& wait) {
  Session& session = ctx.session;
  if (session.is(Session::kBlocked)) return;
  session.set(Session::kBlocked, true);
  Parked& parked = parked_[&session] = {.session = &session,
                                        .command = &ctx.command,
                                        .argv = OwnedArgv(wait.retry.empty() ? ctx.argv : wait.retry),
                                        .reason = wait.reason,
                                        .on_timeout = wait.on_timeout != nullptr ? wait.on_timeout : reply_timed_out,
                                        .db = session.db,
                                        .arrival = ++arrivals_};
  if (wait.timeout_ms != 0) {
    const auto timeout_us = checked_multiply(wait.timeout_ms, 1000);
    parked.deadline_us = checked_add(engine_.clock.now_us(), timeout_us.value_or(INT64_MAX)).value_or(INT64_MAX);
    deadlines_.emplace(*parked.deadline_us, &session);
  }
  if (wait.reason != Wait::Reason::kKeys) others_.emplace(parked.arrival, &parked);
  const Want want{wait.type, std::optional<std::string>(wait.group)};
  for (const auto key : wait.keys) enqueue(parked, key, want);
}

void Blocking::enqueue(Parked& parked, std::string_view key, const Want& want) {
  const auto [queue, is_new] = queues_[parked.db].try_emplace(std::string(key));
  if (is_new) engine_.store.events.add_key_observer();
  const auto line = queue->second.lines.try_emplace(want).first;
  Line& waiters = line->second;
  if (!waiters.empty() && waiters.back() == &parked) return;
  if (want.group && queue->second.group_members++ == 0) ++keys_with_groups_;
  parked.places.push_back({queue, line, waiters.insert(waiters.end(), &parked)});
}

void Blocking::dequeue(int db, const Place& place) {
  KeyQueue& queue = place.queue->second;
  auto& [want, waiters] = *place.line;
  waiters.erase(place.position);
  if (want.group && --queue.group_members == 0) --keys_with_groups_;
  if (waiters.empty()) queue.lines.erase(place.line);
  if (!queue.lines.empty()) return;
  queues_[db].erase(place.queue);
  engine_.store.events.remove_key_observer();
}

void Blocking::cancel(Session& session) {
  if (!session.is(Session::kBlocked)) return;
  session.set(Session::kBlocked, false);
  const auto node = parked_.extract(&session);
  const Parked& parked = node.mapped();
  if (parked.deadline_us) deadlines_.erase({*parked.deadline_us, &session});
  others_.erase(parked.arrival);
  for (const Place& place : parked.places) dequeue(parked.db, place);
}

bool Blocking::run(Parked& parked, Handler handler) {
  Session& session = *parked.session;
  if (!engine_.executor.resume(session, {parked.command, parked.argv.view()}, handler)) return false;
  cancel(session);
  session.link.wake();
  return true;
}

// A postponed command has not been admitted yet, so it starts from the beginning.
void Blocking::resubmit(Parked& parked) {
  Session& session = *parked.session;
  const OwnedArgv argv = std::move(parked.argv);
  cancel(session);
  engine_.executor.submit(session, argv.view());
  session.link.wake();
}

void Blocking::time_out(Session& session) {
  Parked& parked = parked_.at(&session);
  run(parked, parked.on_timeout);
}

void Blocking::fail(Session& session, std::string_view error) {
  CommandStats& stats = parked_.at(&session).command->stats;
  stats.count_call(0);
  ++stats.failed;
  engine_.stats.count_error(error);
  session.reply.error(error);
  cancel(session);
  session.link.wake();
}

void Blocking::retry(Wait::Reason reason) {
  // Running one command may end or add other waits, so no iterator is held across it.
  const uint64_t last = arrivals_;
  for (auto next = others_.begin(); next != others_.end() && next->first <= last;) {
    const auto [arrival, parked] = *next;
    if (parked->reason == reason && reason == Wait::Reason::kPause) {
      resubmit(*parked);
    } else if (parked->reason == reason) {
      run(*parked, parked->command->run);
    }
    next = others_.upper_bound(arrival);
  }
}

std::vector<Session*> Blocking::waiting_for(Wait::Reason reason) const {
  std::vector<Session*> sessions;
  for (const auto& [key, parked] : parked_) {
    if (parked.reason == reason) sessions.push_back(parked.session);
  }
  return sessions;
}

std::optional<Wait::Reason> Blocking::reason_of(const Session& session) const {
  const auto found = parked_.find(&session);
  return found != parked_.end() ? std::optional(found->second.reason) : std::nullopt;
}

void Blocking::mark_ready(int db, StringMap<KeyQueue>::value_type& queue) {
  if (!std::exchange(queue.second.ready, true)) ready_.emplace_back(db, queue.first);
}

void Blocking::on_key_changed(int db, std::string_view key) {
  if (parked_.empty()) return;
  auto& queues = queues_[db];
  if (const auto queue = queues.find(key); queue != queues.end()) mark_ready(db, *queue);
}

void Blocking::on_database_replaced(int db) {
  if (parked_.empty()) return;
  for (auto& queue : queues_[db]) mark_ready(db, queue);
}

bool Blocking::serve_next_ready_key() {
  if (ready_.empty()) return false;
  const auto [db, key] = std::move(ready_.front());
  ready_.pop_front();
  const auto found = queues_[db].find(key);
  if (found == queues_[db].end()) return true;
  KeyQueue& queue = found->second;
  queue.ready = false;

  // Serving the last waiter destroys its line, and maybe the queue, so both loops count instead of looking for an end.
  auto next = queue.lines.begin();
  for (size_t left = queue.lines.size(); left > 0; --left) {
    auto& [want, line] = *next++;
    serve_line(engine_.store.database(db), key, want, line);
  }
  return true;
}

void Blocking::serve_line(Database& db, std::string_view key, const Want& want, Line& line) {
  auto next = line.begin();
  for (size_t left = line.size(); left > 0; --left) {
    const Entry* const entry = db.peek(key);
    if (!want.group && (entry == nullptr || entry->type() != want.type)) return;
    Parked& parked = **next++;
    if (!run(parked, parked.command->run) && want.group) return;
  }
}

std::optional<int64_t> Blocking::next_deadline_us() const {
  return deadlines_.empty() ? std::nullopt : std::optional(deadlines_.begin()->first);
}

void Blocking::time_out_due() {
  while (!deadlines_.empty() && deadlines_.begin()->first <= engine_.clock.now_us())
    time_out(*deadlines_.begin()->second);
}

size_t Blocking::key_count() const {
  size_t count = 0;
  for (const auto& [db, queues] : queues_) count += queues.size();
  return count;
}

}  // namespace perigee
