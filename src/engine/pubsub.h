#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <set>
#include <string_view>

#include "base/prefix_map.h"
#include "store/events.h"

namespace perigee {

class Session;

// Who is subscribed to what. Messages reach it as events, once the command that published them is over.
class PubSub {
 public:
  enum class Kind : uint8_t { kChannel, kPattern, kShard };
  using Subscribers = std::set<Session*>;

  // Whether anything changed.
  bool subscribe(Session& session, Kind kind, std::string_view name);
  bool unsubscribe(Session& session, Kind kind, std::string_view name);
  void unsubscribe_all(Session& session);

  const StringSet& subscriptions(const Session& session, Kind kind) const;
  const StringMap<Subscribers>& subscribers(Kind kind) const { return by_name_[index(kind)]; }
  size_t session_count() const { return by_session_.size(); }

  // For kChannel, patterns count too.
  size_t count_receivers(Kind kind, std::string_view channel);
  void deliver(Kind kind, std::string_view channel, std::string_view message);

  // Publishes a keyspace notification on the channels that these two select.
  void deliver_notification(const Event& event);
  bool notifies_keyspace = false;
  bool notifies_keyevent = false;

  // Sees every message without being counted as a subscriber.
  std::function<void(std::string_view channel, std::string_view message)> tap;

 private:
  using Names = std::array<StringSet, 3>;

  static size_t index(Kind kind) { return static_cast<size_t>(kind); }
  void forget_pattern(std::string_view pattern);
  void for_each_audience(Kind kind, std::string_view channel, const auto& visit);
  void send(const Subscribers& audience, std::initializer_list<std::string_view> words);

  std::array<StringMap<Subscribers>, 3> by_name_;
  // The patterns of by_name_ under their glob_prefix(), so that a message meets only those that could match.
  PrefixMap<std::map<std::string_view, const Subscribers*>> patterns_;
  std::map<const Session*, Names> by_session_;
  const StringSet none_{};
};

}  // namespace perigee
