#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "base/clock.h"
#include "engine/command.h"
#include "resp/resp_writer.h"

namespace perigee {

class AclUser;
class Engine;
struct CommandEntry;

// What the engine needs of the transport behind a session.
class Link {
 public:
  struct Info {
    std::string address;        // "127.0.0.1:50000", "[::1]:50000" or "/path/to/socket:0"
    std::string local_address;  // likewise
    int descriptor = -1;
    bool is_unix = false;
    bool is_local = true;  // loopback or a Unix socket
    size_t input_bytes = 0;
    size_t input_capacity = 0;
  };

  // Something changed outside the session's own turn: it has output, is no longer blocked, or was killed. This only
  // schedules the work, so it is safe to call from anywhere.
  virtual void wake() = 0;
  virtual Info info() const = 0;
  // For a replica: sends bytes from where they are, once its replies have gone, and says how many. If that is none,
  // Service::on_replica_drained() tells when to offer the same bytes again. It never ends the session on the spot.
  virtual size_t send_stream(std::string_view /*bytes*/) { return 0; }
  // Sends the replies so far and then these two, without waiting and only if nothing holds them back. Says how many
  // bytes of the two went.
  virtual size_t send_ahead(std::string_view /*first*/, std::string_view /*second*/) { return 0; }

  // For the script debugger, which talks with its client in the middle of a command. Sends some of `output`, or else
  // adds to `input`, waiting up to `wait_ms` for the chance. False if the client has gone, or has no socket.
  virtual bool exchange(std::string& /*output*/, std::string& /*input*/, int /*wait_ms*/) { return false; }

 protected:
  ~Link() = default;
};

// The commands between MULTI and EXEC.
struct Transaction {
  struct Queued {
    CommandEntry* command;
    OwnedArgv argv;
  };

  std::vector<Queued> queued;
  size_t bytes = 0;
  bool refused = false;  // a command could not be queued, so EXEC will not run
};

// One client's state. Features that few clients use keep their own tables by session, and only a bit here.
class Session {
 public:
  enum class Role : uint8_t {
    kClient,
    kReplica,  // a replica of this server
    kPrimary,  // the stream from this server's primary
    kReplay,   // the log, being loaded
  };

  enum class ReplyMode : uint8_t { kOn, kOff, kSkipNext, kSkipThis };

  // Bits of `state`.
  static constexpr uint32_t kUnauthenticated = 1 << 0;
  static constexpr uint32_t kLimitedUser = 1 << 1;  // its user may not do everything
  static constexpr uint32_t kSubscribed = 1 << 2;
  static constexpr uint32_t kMonitoring = 1 << 3;
  static constexpr uint32_t kTracking = 1 << 4;
  static constexpr uint32_t kNoTouch = 1 << 5;
  static constexpr uint32_t kNoEvict = 1 << 6;
  static constexpr uint32_t kBlocked = 1 << 7;
  static constexpr uint32_t kWatchedKeyChanged = 1 << 8;
  static constexpr uint32_t kClosing = 1 << 9;         // once its output has been sent
  static constexpr uint32_t kKilled = 1 << 10;         // at once: see Engine::kill()
  static constexpr uint32_t kDebugsInChild = 1 << 20;  // SCRIPT DEBUG YES
  static constexpr uint32_t kDebugsInPlace = 1 << 21;  // SCRIPT DEBUG SYNC
  static constexpr uint32_t kInDebugger = 1 << 22;     // which is using its socket

  Session(Engine& engine, Link& transport, Role initial_role = Role::kClient);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  bool is(uint32_t any) const { return (state & any) != 0; }
  void set(uint32_t bits, bool on) { state = on ? state | bits : state & ~bits; }

  // Its commands were committed elsewhere: they are never refused, and they expire and evict nothing.
  bool is_authoritative() const { return role >= Role::kPrimary; }
  bool takes_commands() const { return !is(kBlocked | kClosing | kKilled | kInDebugger); }
  size_t memory() const;

  RespWriter reply;
  uint32_t state = 0;
  Role role;
  ReplyMode reply_mode = ReplyMode::kOn;
  int db = 0;
  std::unique_ptr<Transaction> transaction;
  const CommandEntry* last_command = nullptr;
  uint64_t commands = 0;

  // Where the feed's streams stood after its last write: for holding its replies, and for WAIT.
  uint64_t log_position = 0;
  uint64_t replication_position = 0;
  // Of a replica: how much of the stream is kept only because it has yet to be sent. It counts as unsent output.
  size_t stream_bytes_owed = 0;

  Link& link;
  const uint64_t id;
  const int64_t opened_at_ms;  // these two are monotonic
  int64_t active_at_ms;
  uint64_t input_bytes = 0;
  uint64_t output_bytes = 0;
  const AclUser* user = nullptr;  // kept by Acl
  std::string name;
  std::string library_name;
  std::string library_version;

 private:
  Engine& engine_;
};

}  // namespace perigee
