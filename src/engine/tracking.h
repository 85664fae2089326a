#pragma once

// Client-side caching: tells clients when a key that they may have cached changes. By default the server remembers who
// has read each key, and forgets them once it has told them. In broadcast mode it remembers only prefixes.
//
// Reads travel through the event queue like writes, so that their order within a script or a transaction is kept, and
// an invalidation always follows the reply that it overtakes. Readers are held by id, and those that have left are
// skipped when their keys change. As in Redis, databases are not told apart.

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "base/prefix_map.h"
#include "engine/context.h"

namespace perigee {

class Tracking {
 public:
  struct Options {
    bool broadcast = false;
    bool opt_in = false;
    bool opt_out = false;
    bool no_loop = false;   // is not told of its own writes
    uint64_t redirect = 0;  // the id of the client that is told instead
    StringSet prefixes;
  };

  struct Tracker : Options {
    Session* session = nullptr;
    bool opted = false;  // CLIENT CACHING applies to the next command
    bool redirect_broken = false;
  };

  explicit Tracking(Engine& engine) : engine_(engine) {}

  int64_t most_keys = 1'000'000;  // zero for no limit

  // A session that already tracks keeps its prefixes.
  void enable(Session& session, Options options);
  void disable(Session& session);
  Tracker* find(const Session& session);
  bool any() const { return !trackers_.empty(); }

  // For every command of a session that tracks, those that its scripts call included.
  void after_command(const Context& ctx);
  void on_event(const Event& event);
  // After a run of on_event(): broadcasts and flushes go out as one message each.
  void send_batched();
  // Invalidates some keys if there are more than most_keys. True if there still are.
  bool enforce_limit();

  size_t session_count() const { return trackers_.size(); }
  size_t key_count() const { return readers_.size(); }
  size_t item_count() const { return items_; }
  size_t prefix_count() const { return broadcasts_.size(); }
  // Of the table of keys.
  size_t bytes() const { return bytes_; }

 private:
  using Readers = StringMap<std::set<uint64_t>>;

  struct Broadcast {
    std::set<Tracker*> listeners;
    StringMap<const Session*> changed;  // each key with the client that alone changed it, or null
  };

  static size_t bytes_of(const Readers::value_type& key);
  void remember(std::string_view key, uint64_t reader);
  void forget_all();
  void invalidate(Readers::iterator key, const Session* writer);
  void note_for_broadcast(std::string_view key, const Session* writer);
  void send_broadcast(Broadcast& broadcast);
  // Without keys, it means all of them.
  void send(Tracker& tracker, std::optional<Argv> keys);

  Engine& engine_;
  std::map<uint64_t, Tracker> trackers_;
  Readers readers_;
  size_t items_ = 0;
  size_t bytes_ = 0;
  PrefixMap<Broadcast> broadcasts_;
  std::vector<Broadcast*> due_broadcasts_;
  bool flushed_ = false;
  // The limit takes keys in turn, from here on.
  std::string last_dropped_;
};

}  // namespace perigee
