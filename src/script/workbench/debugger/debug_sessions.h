#pragma once

// EVAL after SCRIPT DEBUG. Under SYNC the script runs in the server. Under YES it runs in a forked child, on the
// child's copy of the data, and the client's socket is lent to that child. Either way, the connection ends with it.

#include <sys/types.h>

#include <map>
#include <string_view>

#include "engine/session.h"
#include "script/vm.h"

namespace perigee::script {

class DebugSessions {
 public:
  static constexpr uint32_t kAnyMode = Session::kDebugsInChild | Session::kDebugsInPlace;

  explicit DebugSessions(Engine& engine) : engine_(engine) {}
  ~DebugSessions();

  void run(Context& ctx, std::string_view source, const Invocation& invocation);

  // Disconnects the clients whose child has ended, and ends the children of those who have been disconnected.
  void tick();

 private:
  Engine& engine_;
  std::map<uint64_t, pid_t> children_;  // by the session's id
};

}  // namespace perigee::script
