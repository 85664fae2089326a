#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>

#include "engine/args.h"
#include "engine/command_table.h"
#include "resp/reply.h"
#include "store/store.h"

namespace perigee {

class Engine;
class Session;

// What made the call. The session is always the real client's.
enum class Origin : uint8_t { kClient, kTransaction, kScript };

// What a blocked command waits for.
struct Wait {
  enum class Reason : uint8_t { kKeys, kPause, kReplication };

  Reason reason = Reason::kKeys;
  // It is run again when one of these holds a value of this type.
  Argv keys;
  ValueType type = ValueType::kList;
  // XREADGROUP's. A member of a group is also run when a key is deleted or changes its type; and once one member finds
  // nothing, the others are left to wait.
  std::optional<std::string_view> group;
  // Zero for ever.
  int64_t timeout_ms = 0;
  // What to run then, if not the same arguments: XREAD pins down "$".
  Argv retry;
  // Replies when the time is up. The default is a null array.
  Handler on_timeout = nullptr;
};

// One call of a command. A handler checks its arguments, then makes its changes, and sends exactly one reply.
//
// The feed gets a write command as it was sent, if it changed anything. A handler whose effect depends on time or
// chance calls propagate() with what it really did instead.
struct Context {
  Engine& engine;
  Session& session;
  Database& db;
  Reply& reply;
  CommandEntry& command;
  Argv argv;
  Origin origin = Origin::kClient;
  bool propagated = false;
  bool failed = false;
  bool blocked = false;
  bool resumed = false;  // after it had blocked
  // A handler that reads the counter as its last act leaves it here, which saves the executor a reading.
  Stopwatch::Ticks ended_at = 0;

  Store& store() const { return db.store(); }
  UnixMs now_ms() const { return store().clock.now_ms(); }
  Random& random() const { return store().random; }

  template <typename T>
  T& owner() const {
    return *static_cast<T*>(command.owner);
  }

  // Whether a time that a command was given means "delete it now". Never during replay or a primary's stream.
  bool is_past(UnixMs time) const { return time <= now_ms() && store().expiry_mode != ExpiryMode::kIgnore; }

  // False when nobody reads the feed, so that a costly rewrite can be skipped.
  bool is_fed() const { return store().feed.has_readers(); }
  // May be called several times.
  void propagate(Argv effect) {
    propagated = true;
    store().feed.append(db.index(), effect);
  }
  void propagate(std::initializer_list<std::string_view> effect) { propagate(as_argv(effect)); }

  // The command's whole reply, and its last act. A long string goes to the socket from where it lies.
  void reply_with_string(std::optional<std::string_view> value) {
    constexpr size_t kShortestSentInPlace = size_t{32} * 1024;
    value && value->size() >= kShortestSentInPlace ? reply_in_place(*value) : reply.bulk_or_null(value);
  }

  // Replies with an error without the cost of a throw, and counts it.
  void error(std::string_view text);
  [[noreturn]] void fail_arity() const;

  // Parks the client without a reply; the command is run afresh when it may succeed, and may block again without losing
  // its place. False inside a script or a transaction, where the handler must reply at once.
  [[nodiscard]] bool block(const Wait& wait);

  // The longest string that a client may send or build.
  int64_t longest_string() const;

 private:
  void reply_in_place(std::string_view value);
};

}  // namespace perigee
