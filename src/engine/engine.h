#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/log.h"
#include "base/random.h"
#include "engine/command_table.h"
#include "engine/conditions.h"
#include "engine/executor.h"
#include "engine/service.h"
#include "engine/statistics.h"
#include "store/store.h"

namespace perigee {

class Acl;
class ActiveExpiry;
class Blocking;
class InfoSections;
class MemoryLimit;
class Metrics;
class Monitors;
class PubSub;
class ScriptCatalog;
class Settings;
class SlowLog;
class Tracking;
class Watches;

// Everything that one server's commands share. It has no sockets, threads or timers: a Host drives it.
class Engine {
 public:
  struct Limits {
    int64_t longest_bulk = int64_t{512} << 20;
    int64_t largest_reply = int64_t{1} << 30;
    int64_t stream_block_entries = 100;
  };

  // Facts about the process, which higher layers fill in.
  struct Identity {
    std::string run_id;
    int64_t started_at_ms = 0;  // monotonic
    std::string directory;      // where data is kept: an absolute path
    int port = 0;               // as bound
    bool embedded = false;      // inside another program, so it must not fork
    bool test_mode = false;     // keeps nothing on disk
  };

  enum class PauseCause : uint8_t { kClient, kFailover };

  explicit Engine(Host& event_loop);
  ~Engine();

  Host& host;
  Log log;
  Clock clock;
  Random random;
  Stopwatch stopwatch;
  Store store;
  CommandTable commands;
  Conditions conditions;
  ServerStats stats;
  Limits limits;
  Identity identity;
  Executor executor;
  ScriptCatalog* scripts = nullptr;  // set by the script layer

  // Behind pointers, so that this header stays light.
  Settings& settings() const { return *settings_; }
  InfoSections& info() const { return *info_; }
  Blocking& blocking() const { return *blocking_; }
  Watches& watches() const { return *watches_; }
  PubSub& pubsub() const { return *pubsub_; }
  Monitors& monitors() const { return *monitors_; }
  SlowLog& slow_log() const { return *slow_log_; }
  MemoryLimit& memory_limit() const { return *memory_limit_; }
  ActiveExpiry& active_expiry() const { return *active_expiry_; }
  Tracking& tracking() const { return *tracking_; }
  Acl& acl() const { return *acl_; }
  Metrics& metrics() const { return *metrics_; }

  // A service outlives every session. They start in the order of their addition.
  void add_service(Service& service) { services_.push_back(&service); }
  void remove_service(Service& service) { std::erase(services_, &service); }
  const std::vector<Service*>& services() const { return services_; }

  // Once the settings have been read.
  void start();
  // At the end of each turn of the event loop, before replies are sent.
  void end_turn();
  // Ten times a second. This and the next two must not be called while a command is running.
  void tick();
  // A slice of expiry and eviction. True if it should be called again soon.
  bool do_background_work();
  // Follows the clock: when a blocked client's deadline comes, or a test has moved it.
  void time_out_blocked_clients();

  // Saves and stops. If a script is running, it is rolled back first, and this returns before the rest is done.
  // False if a service called it off.
  bool shut_down(const ShutdownRequest& request);

  // By id.
  const std::map<uint64_t, Session*>& sessions() const { return sessions_; }
  Session* find_session(uint64_t id) const;
  // Disconnects a client at once, dropping its unsent output. Safe from a command.
  void kill(Session& session);
  // Likewise, but the client whose command is running gets its reply first.
  void dismiss(Session& session);
  // As for RESET.
  void reset(Session& session);

  // Holds back writes, or all commands, until a time on the monotonic clock. A longer or wider pause prevails.
  void pause(PauseCause cause, bool writes_only, int64_t until_ms);
  void unpause(PauseCause cause);

  // A replica leaves expiry and eviction to its primary.
  bool is_replica() const { return is_replica_; }
  void set_replica(bool is_replica);

  // For the executor.
  bool has_effects() const;
  void deliver_events();

 private:
  friend class Session;

  struct Pause {
    bool writes_only;
    int64_t until_ms;
  };

  uint64_t next_session_id() { return ++last_session_id_; }
  void admit(Session& session);
  void forget(Session& session);
  void detach(Session& session) const;
  void deliver(const Event& event) const;
  void review_pauses();

  std::unique_ptr<Settings> settings_;
  std::unique_ptr<InfoSections> info_;
  std::unique_ptr<Blocking> blocking_;
  std::unique_ptr<Watches> watches_;
  std::unique_ptr<PubSub> pubsub_;
  std::unique_ptr<Monitors> monitors_;
  std::unique_ptr<SlowLog> slow_log_;
  std::unique_ptr<MemoryLimit> memory_limit_;
  std::unique_ptr<ActiveExpiry> active_expiry_;
  std::unique_ptr<Tracking> tracking_;
  std::unique_ptr<Acl> acl_;
  std::unique_ptr<Metrics> metrics_;

  std::vector<Service*> services_;
  std::map<uint64_t, Session*> sessions_;
  uint64_t last_session_id_ = 0;
  std::map<PauseCause, Pause> pauses_;
  bool pauses_changed_ = false;
  bool retries_postponed_ = false;
  bool is_replica_ = false;
  std::optional<ShutdownRequest> pending_shutdown_;
};

}  // namespace perigee
