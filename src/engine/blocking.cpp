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
                                        .type = wait.type,
                                        .wakes_on_delete = wait.wakes_on_delete,
                                        .on_timeout = wait.on_timeout != nullptr ? wait.on_timeout : reply_timed_out,
                                        .db = session.db,
                                        .arrival = ++arrivals_};
  if (wait.timeout_ms != 0) {
    const auto timeout_us = checked_multiply(wait.timeout_ms, 1000);
    parked.deadline_us = checked_add(engine_.clock.now_us(), timeout_us.value_or(INT64_MAX)).value_or(INT64_MAX);
    deadlines_.emplace(*parked.deadline_us, &session);
  }
  if (wait.reason != Wait::Reason::kKeys) others_.emplace(parked.arrival, &parked);
  for (const auto key : wait.keys) enqueue(parked, key);
}

void Blocking::enqueue(Parked& parked, std::string_view key) {
  const auto queue = queues_[parked.db].try_emplace(std::string(key)).first;
  auto& waiters = queue->second.waiters;
  if (!waiters.empty() && waiters.back() == &parked) return;
  if (waiters.empty()) engine_.store.events.add_key_observer();
  queue->second.waking_on_delete += parked.wakes_on_delete ? 1 : 0;
  parked.places.push_back({queue, waiters.insert(waiters.end(), &parked)});
}

void Blocking::cancel(Session& session) {
  if (!session.is(Session::kBlocked)) return;
  session.set(Session::kBlocked, false);
  const auto node = parked_.extract(&session);
  const Parked& parked = node.mapped();
  if (parked.deadline_us) deadlines_.erase({*parked.deadline_us, &session});
  others_.erase(parked.arrival);
  for (const auto& [queue, position] : parked.places) {
    queue->second.waiters.erase(position);
    queue->second.waking_on_delete -= parked.wakes_on_delete ? 1 : 0;
    if (!queue->second.waiters.empty()) continue;
    queues_[parked.db].erase(queue);
    engine_.store.events.remove_key_observer();
  }
}

void Blocking::run(Parked& parked, Handler handler) {
  Session& session = *parked.session;
  if (!engine_.executor.resume(session, {parked.command, parked.argv.view()}, handler)) return;
  cancel(session);
  session.link.wake();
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
    if (parked->reason == reason)
      reason == Wait::Reason::kPause ? resubmit(*parked) : run(*parked, parked->command->run);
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

  // Serving the last waiter destroys the queue, so the loop counts them instead of looking for its end.
  auto next = queue.waiters.begin();
  for (size_t left = queue.waiters.size(); left > 0; --left) {
    const Entry* const entry = engine_.store.database(db).peek(key);
    if (entry == nullptr && queue.waking_on_delete == 0) break;
    Parked& parked = **next++;
    if (parked.wakes_on_delete || (entry != nullptr && entry->type() == parked.type)) run(parked, parked.command->run);
  }
  return true;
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

size_t Blocking::keys_waking_on_delete() const {
  size_t count = 0;
  for (const auto& [db, queues] : queues_) {
    for (const auto& [key, queue] : queues) count += queue.waking_on_delete != 0 ? 1 : 0;
  }
  return count;
}

}  // namespace perigee
