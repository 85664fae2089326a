#include "engine/pubsub.h"

#include <algorithm>

#include "base/glob.h"
#include "base/text.h"
#include "engine/session.h"

namespace perigee {

bool PubSub::subscribe(Session& session, Kind kind, std::string_view name) {
  if (!by_session_[&session][index(kind)].emplace(name).second) return false;
  const auto [audience, is_new] = by_name_[index(kind)].try_emplace(std::string(name));
  audience->second.insert(&session);
  if (is_new && kind == Kind::kPattern) patterns_[glob_prefix(name)].emplace(audience->first, &audience->second);
  session.set(Session::kSubscribed, true);
  return true;
}

bool PubSub::unsubscribe(Session& session, Kind kind, std::string_view name) {
  auto& audiences = by_name_[index(kind)];
  const auto audience = audiences.find(name);
  if (audience == audiences.end() || audience->second.erase(&session) == 0) return false;
  Names& names = by_session_.at(&session);
  names[index(kind)].erase(audience->first);
  if (audience->second.empty() && kind == Kind::kPattern) forget_pattern(audience->first);
  if (audience->second.empty()) audiences.erase(audience);
  if (std::all_of(names.begin(), names.end(), [](const StringSet& set) { return set.empty(); })) {
    by_session_.erase(&session);
    session.set(Session::kSubscribed, false);
  }
  return true;
}

void PubSub::forget_pattern(std::string_view pattern) {
  auto& alike = patterns_[glob_prefix(pattern)];
  alike.erase(pattern);
  if (alike.empty()) patterns_.erase(glob_prefix(pattern));
}

void PubSub::unsubscribe_all(Session& session) {
  for (const Kind kind : {Kind::kChannel, Kind::kPattern, Kind::kShard}) {
    while (!subscriptions(session, kind).empty()) unsubscribe(session, kind, *subscriptions(session, kind).begin());
  }
}

const StringSet& PubSub::subscriptions(const Session& session, Kind kind) const {
  const auto found = by_session_.find(&session);
  return found != by_session_.end() ? found->second[index(kind)] : none_;
}

// Visits (the subscribers, the pattern that they matched by or null).
void PubSub::for_each_audience(Kind kind, std::string_view channel, const auto& visit) {
  if (const auto exact = subscribers(kind).find(channel); exact != subscribers(kind).end())
    visit(exact->second, nullptr);
  if (kind == Kind::kShard) return;
  patterns_.for_each_beginning(channel, [&](const auto& alike) {
    for (const auto& [pattern, audience] : alike) {
      if (glob_matches(pattern, channel)) visit(*audience, &pattern);
    }
  });
}

size_t PubSub::count_receivers(Kind kind, std::string_view channel) {
  size_t count = 0;
  for_each_audience(kind, channel,
                    [&](const Subscribers& audience, const std::string_view*) { count += audience.size(); });
  return count;
}

void PubSub::send(const Subscribers& audience, std::initializer_list<std::string_view> words) {
  for (Session* session : audience) {
    // First, because that is when a connection borrows its buffer.
    session->link.wake();
    session->reply.push(words.size());
    for (const auto word : words) session->reply.bulk(word);
  }
}

void PubSub::deliver(Kind kind, std::string_view channel, std::string_view message) {
  if (tap) tap(channel, message);
  for_each_audience(kind, channel, [&](const Subscribers& audience, const std::string_view* pattern) {
    if (pattern != nullptr) return send(audience, {"pmessage", *pattern, channel, message});
    send(audience, {kind == Kind::kShard ? "smessage" : "message", channel, message});
  });
}

void PubSub::deliver_notification(const Event& event) {
  if (by_session_.empty() && !tap) return;
  if (notifies_keyspace) deliver(Kind::kChannel, concat("__keyspace@", event.db, "__:", event.subject), event.detail);
  if (notifies_keyevent) deliver(Kind::kChannel, concat("__keyevent@", event.db, "__:", event.detail), event.subject);
}

}  // namespace perigee
