#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "script/lua.h"

namespace perigee::script {

// What a library function written in C++ owes to the script that called it. No hook fires inside such a function, and
// Lua's allocator does not see its buffers, so it must poll and declare them itself.
class RunGuard {
 public:
  // The guard is the user data of the state's allocator, so every coroutine finds the same one.
  static RunGuard& of(lua_State* lua) {
    void* guard = nullptr;
    lua_getallocf(lua, &guard);
    return *static_cast<RunGuard*>(guard);
  }

  // Call this in every loop that a script can make long. It is one load, unless the timer has gone off; then it may
  // answer other clients, or raise a Lua error that ends the script. It leaves the Lua stack as it is.
  void poll(lua_State* lua) {
    if (attention_.load(std::memory_order_relaxed)) [[unlikely]]
      attend(lua);
  }

  // Ends the script with the memory error unless `bytes` more fit under its limit. Call it before a buffer grows.
  virtual void require_memory(lua_State* lua, size_t bytes) = 0;

  // Differs for each run. A library keeps it beside any setting, to know when that has lapsed.
  uint64_t run_id() const { return run_id_; }

 protected:
  ~RunGuard() = default;
  virtual void attend(lua_State* lua) = 0;

  std::atomic<bool> attention_ = false;
  uint64_t run_id_ = 0;
};

}  // namespace perigee::script
