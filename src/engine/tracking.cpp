#include "engine/tracking.h"

#include "base/bytes.h"
#include "engine/acl/user.h"
#include "engine/engine.h"
#include "engine/session.h"

namespace perigee {

void Tracking::enable(Session& session, Options options) {
  if (!any()) engine_.store.events.add_key_observer();
  session.set(Session::kTracking, true);
  Tracker& tracker = trackers_[session.id];
  if (options.broadcast && options.prefixes.empty()) options.prefixes.emplace();
  for (const std::string& prefix : options.prefixes) broadcasts_[prefix].listeners.insert(&tracker);
  tracker.prefixes.merge(options.prefixes);
  options.prefixes = std::move(tracker.prefixes);
  tracker = {std::move(options), &session};
}

void Tracking::disable(Session& session) {
  Tracker* const tracker = find(session);
  if (tracker == nullptr) return;
  for (const std::string& prefix : tracker->prefixes) {
    Broadcast& broadcast = broadcasts_[prefix];
    broadcast.listeners.erase(tracker);
    if (!broadcast.listeners.empty()) continue;
    std::erase(due_broadcasts_, &broadcast);
    broadcasts_.erase(prefix);
  }
  session.set(Session::kTracking, false);
  trackers_.erase(session.id);
  if (any()) return;
  engine_.store.events.remove_key_observer();
  forget_all();
}

Tracking::Tracker* Tracking::find(const Session& session) {
  return session.is(Session::kTracking) ? &trackers_.at(session.id) : nullptr;
}

void Tracking::after_command(const Context& ctx) {
  Tracker& tracker = *find(ctx.session);
  const bool wanted = tracker.opt_in ? tracker.opted : !tracker.opted;
  if (wanted && !tracker.broadcast && ctx.command.is(kReadOnly) && !ctx.command.is(kRunsScript)) {
    const std::string_view id(reinterpret_cast<const char*>(&ctx.session.id), sizeof(ctx.session.id));
    ctx.command.for_each_key(ctx.argv, [&](size_t position, KeyAccess /*access*/) {
      engine_.store.events.push({Event::Kind::kKeyRead, ctx.db.index(), ctx.argv[position], id});
    });
  }
  // CLIENT CACHING covers the whole of the next script or transaction.
  const bool finished = ctx.origin == Origin::kClient && !ctx.session.transaction && !ctx.blocked;
  if (finished && !ctx.command.name.starts_with("client|")) tracker.opted = false;
}

void Tracking::on_event(const Event& event) {
  using enum Event::Kind;
  if (event.kind == kKeyRead) {
    remember(event.subject, load<uint64_t>(event.detail.data()));
  } else if (event.kind == kKeyChanged || event.kind == kKeyLapsed) {
    const Session* const writer = event.kind == kKeyChanged ? engine_.executor.current_session() : nullptr;
    if (const auto key = readers_.find(event.subject); key != readers_.end()) invalidate(key, writer);
    note_for_broadcast(event.subject, writer);
  } else if (event.kind == kFlushed || event.kind == kSwapped) {
    forget_all();
    flushed_ = true;
  }
}

size_t Tracking::bytes_of(const Readers::value_type& key) {
  constexpr size_t kTreeLinks = 4 * sizeof(void*);
  const size_t name = key.first.capacity() > std::string().capacity() ? allocation_size(key.first.capacity() + 1) : 0;
  return allocation_size(kTreeLinks + sizeof(key)) + name +
         key.second.size() * allocation_size(kTreeLinks + sizeof(uint64_t));
}

void Tracking::remember(std::string_view key, uint64_t reader) {
  auto place = readers_.lower_bound(key);
  const bool is_new = place == readers_.end() || place->first != key;
  if (is_new) place = readers_.try_emplace(place, std::string(key));
  const size_t before = is_new ? 0 : bytes_of(*place);
  items_ += place->second.insert(reader).second ? 1 : 0;
  bytes_ += bytes_of(*place) - before;
}

void Tracking::forget_all() {
  constexpr size_t kMostFreedInPlace = 1024;
  if (readers_.size() > kMostFreedInPlace)
    engine_.store.reclaimer.reclaim(std::make_shared<Readers>(std::move(readers_)), 0);
  readers_.clear();
  items_ = bytes_ = 0;
}

void Tracking::invalidate(Readers::iterator key, const Session* writer) {
  for (const uint64_t id : key->second) {
    const auto found = trackers_.find(id);
    if (found == trackers_.end()) continue;
    Tracker& tracker = found->second;
    if (!tracker.broadcast && !(tracker.no_loop && tracker.session == writer)) send(tracker, as_argv({key->first}));
  }
  items_ -= key->second.size();
  bytes_ -= bytes_of(*key);
  readers_.erase(key);
}

void Tracking::note_for_broadcast(std::string_view key, const Session* writer) {
  broadcasts_.for_each_beginning(key, [&](Broadcast& broadcast) {
    if (broadcast.changed.empty()) due_broadcasts_.push_back(&broadcast);
    const auto change = broadcast.changed.emplace(key, writer).first;
    if (change->second != writer) change->second = nullptr;
  });
}

void Tracking::send_batched() {
  for (Broadcast* broadcast : due_broadcasts_) send_broadcast(*broadcast);
  due_broadcasts_.clear();
  if (!std::exchange(flushed_, false)) return;
  for (auto& [id, tracker] : trackers_) send(tracker, std::nullopt);
}

void Tracking::send_broadcast(Broadcast& broadcast) {
  std::vector<std::string_view> keys;
  for (Tracker* tracker : broadcast.listeners) {
    const Session& session = *tracker->session;
    keys.clear();
    for (const auto& [key, writer] : broadcast.changed) {
      if (tracker->no_loop && &session == writer) continue;
      if (!session.is(Session::kLimitedUser) || session.user->may_read(key)) keys.emplace_back(key);
    }
    if (!keys.empty()) send(*tracker, keys);
  }
  broadcast.changed.clear();
}

void Tracking::send(Tracker& tracker, std::optional<Argv> keys) {
  Session* const target = tracker.redirect != 0 ? engine_.find_session(tracker.redirect) : tracker.session;
  if (target == nullptr) {
    tracker.redirect_broken = true;
    Reply& reply = tracker.session->reply;
    if (!reply.resp3()) return;
    reply.push(2);
    reply.field("tracking-redir-broken", static_cast<int64_t>(tracker.redirect));
    return tracker.session->link.wake();
  }
  Reply& reply = target->reply;
  if (reply.resp3()) {
    reply.push(2);
    reply.bulk("invalidate");
  } else if (tracker.redirect != 0 && target->is(Session::kSubscribed)) {
    reply.array(3);
    reply.field("message", "__redis__:invalidate");
  } else {
    return;  // RESP2 has no way to push to an ordinary connection.
  }
  keys ? reply.bulks(*keys) : reply.null();
  target->link.wake();
}

bool Tracking::enforce_limit() {
  constexpr int kMostAtOnce = 2000;
  const auto is_over = [this] { return most_keys != 0 && std::cmp_greater(readers_.size(), most_keys); };
  for (int dropped = 0; is_over() && dropped < kMostAtOnce; ++dropped) {
    auto key = readers_.upper_bound(last_dropped_);
    if (key == readers_.end()) key = readers_.begin();
    last_dropped_ = key->first;
    invalidate(key, nullptr);
  }
  return is_over();
}

}  // namespace perigee
