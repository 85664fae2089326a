#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/string_map.h"
#include "store/store.h"

namespace perigee {

class Session;

// Who is watching which keys, for WATCH.
class Watches {
 public:
  explicit Watches(Store& store) : store_(store) {}

  void add(Session& session, std::string_view key);
  void clear(Session& session);

  // Whether a key that the session watches has changed or expired.
  bool any_changed(Session& session);

  void on_key_changed(const Event& event);
  void on_database_replaced(int db);

  size_t session_count() const { return by_session_.size(); }
  size_t key_count() const;
  size_t keys_of(const Session& session) const;

 private:
  // Each with whether the key existed when it began to watch.
  using Watchers = std::map<Session*, bool>;
  using Keys = StringMap<Watchers>;

  void forget_keys(Session& session);

  Store& store_;
  std::map<int, Keys> by_key_;
  std::map<const Session*, std::vector<std::pair<int, Keys::iterator>>> by_session_;
};

}  // namespace perigee
