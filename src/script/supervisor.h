#pragma once

// Owns a Lua state, and keeps whatever runs in it within its limits.
//
// Nothing is checked while all is well. The watchdog or the allocator raises an alert, which sets a flag for loops in
// C++ and arms the hook of the main Lua thread. A coroutine may be freed at any time, so the watchdog cannot arm it:
// each has a count hook of its own, which looks at the flag. Whoever sees the alert calls review().
//
// Once a task has been stopped it stays stopped: every hook and poll raises an error, and nothing may swallow it.

#include <memory>
#include <optional>
#include <string>

#include "engine/context.h"
#include "script/heap.h"
#include "script/observer.h"
#include "script/program.h"
#include "script/run_guard.h"
#include "script/watchdog.h"

namespace perigee::script {

struct ScriptSettings {
  // Zero turns any of these three off.
  int64_t busy_threshold_ms = 5000;
  int64_t time_limit_ms = 30'000;
  int64_t memory_limit = int64_t{1} << 30;
  bool rollback_on_error = false;
};

enum class StopCause : uint8_t { kNone, kKilled, kAborted, kShutdown, kTime, kMemory, kReplyDepth };

// One stretch of work: compiling a program, or running it.
struct Task {
  const Program& program;
  const Context* caller = nullptr;  // without one, other clients are not answered meanwhile
  int64_t time_limit_ms = 0;
  Observer* observer = nullptr;
};

// The error for other clients while a program of this kind is busy.
std::string_view busy_error(Program::Kind kind);

class Supervisor final : public RunGuard {
 public:
  // Throws std::bad_alloc.
  Supervisor(Engine& engine, const ScriptSettings& settings);

  static Supervisor& of(lua_State* lua) { return static_cast<Supervisor&>(RunGuard::of(lua)); }

  const std::shared_ptr<lua_State>& state() const { return state_; }
  size_t heap_bytes() const { return heap_.used() - ballast_; }
  // Adds the ballast, which is left on the stack for the caller to keep alive.
  void push_ballast(lua_State* lua);

  void begin(const Task& task);
  void end();
  Stopwatch::Ticks started_at() const { return started_at_; }
  const Task* task() const { return task_; }
  int64_t elapsed_ms() const;

  // The first cause prevails, and can be read until the next task begins.
  void stop(StopCause cause);
  StopCause stop_cause() const { return stop_cause_; }
  bool stopped() const { return stop_cause_ != StopCause::kNone; }
  [[noreturn]] void raise_stop(lua_State* lua, StopCause cause);
  void raise_if_stopped(lua_State* lua) {
    if (stopped()) [[unlikely]]
      raise_stop(lua, stop_cause_);
  }
  // The reply for a task that was stopped.
  std::string stop_error(const Task& task) const;

  // For code that no Lua error may cross. It looks at alerted(), calls review() and then looks at stopped().
  bool alerted() const { return attention_.load(std::memory_order_relaxed); }
  void review(lua_State* lua, bool may_serve_clients);
  // The part of review() that leaves Lua alone.
  void review_time(bool may_serve_clients);
  // While this is set, the allocator raises an alert where it would have refused.
  bool lenient = false;

  void require_memory(lua_State* lua, size_t bytes) override {
    if (!fits(bytes)) [[unlikely]]
      make_room(lua, bytes);
  }
  // After each command: what its transaction has come to hold counts against the limit too.
  void count_transaction(lua_State* lua, size_t bytes) {
    outside_heap_ = std::max(bytes, data_growth_);
    require_memory(lua, 0);
  }

  void watch_coroutine(lua_State* coroutine) const;
  // A full collection that can be interrupted.
  void collect(lua_State* lua);
  // lua_gc(), for a setting that is to last until the task ends.
  int tune_collector(lua_State* lua, int option, int value);

  // Ten times a second. True if no task has run since the last call, and garbage may be left to collect_while_idle().
  bool tick();
  void collect_while_idle(lua_State* lua);

 private:
  static void* allocate(void* guard, void* block, size_t old_size, size_t size);
  static void hook(lua_State* lua, lua_Debug* frame);

  void attend(lua_State* lua) override;
  void alert();
  void disarm();
  void observe(int events);
  void serve_other_clients();
  void measure_data_growth();

  size_t bytes_counted() const { return heap_bytes() + outside_heap_; }
  bool fits(size_t bytes) const { return bytes <= memory_limit_ && bytes_counted() <= memory_limit_ - bytes; }
  bool admit(size_t bytes);
  void make_room(lua_State* lua, size_t bytes);
  void reset_collector();

  Engine& engine_;
  const ScriptSettings& settings_;
  Heap heap_;
  size_t ballast_ = 0;

  const Task* task_ = nullptr;
  Stopwatch::Ticks started_at_ = 0;
  StopCause stop_cause_ = StopCause::kNone;
  bool is_busy_ = false;
  std::atomic<int> observed_events_ = 0;

  size_t memory_limit_ = SIZE_MAX;
  size_t collect_at_ = SIZE_MAX;
  size_t outside_heap_ = 0;
  std::optional<size_t> data_at_first_review_;
  size_t data_growth_ = 0;
  size_t large_bytes_since_collection_ = 0;
  bool wants_collection_ = false;
  bool collector_is_tuned_ = false;

  uint64_t run_at_last_tick_ = 0;
  int idle_cycles_due_ = 0;

  // It owns nothing: the state goes with the heap. Anchors learn from it that the state has gone.
  std::shared_ptr<lua_State> state_;
  Watchdog watchdog_;
};

}  // namespace perigee::script
