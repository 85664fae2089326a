#include "script/supervisor.h"

#include <algorithm>

#include "engine/engine.h"

namespace perigee::script {
namespace {

// Lua starts a cycle when its heap has doubled, which for a nearly empty heap is every few hundred calls. A block that
// is never touched, and so takes no memory, spaces the cycles out while the garbage still fits the processor's cache.
constexpr size_t kBallastBytes = size_t{192} * 1024;
constexpr int kCollectorPause = 200;
constexpr int kCollectorSpeed = 400;

// Lua's collector takes one small step for each allocation however large, so blocks like these outrun it.
constexpr size_t kLargeBlockBytes = size_t{16} * 1024;
constexpr size_t kLeastLargeGarbage = size_t{4} << 20;

constexpr size_t kLargestCollectedAtOnce = size_t{16} << 20;
constexpr int kCollectorStepKb = 64;

// Few, because one instruction can join or compare very long strings.
constexpr int kCoroutineInstructionsPerPoll = 24;

}  // namespace

std::string_view busy_error(Program::Kind kind) {
  return kind == Program::Kind::kScript
             ? "BUSY Redis is busy running a script. You can only call SCRIPT KILL or SHUTDOWN NOSAVE."
             : "BUSY Redis is busy running a script. You can only call FUNCTION KILL or SHUTDOWN NOSAVE.";
}

Supervisor::Supervisor(Engine& engine, const ScriptSettings& settings)
    : engine_(engine),
      settings_(settings),
      state_(lua_newstate(allocate, static_cast<RunGuard*>(this)), [](lua_State* /*lua*/) {}),
      watchdog_([this] { alert(); }) {
  if (!state_) throw std::bad_alloc();
  reset_collector();
}

void Supervisor::push_ballast(lua_State* lua) {
  lua_newuserdata(lua, kBallastBytes);
  ballast_ = kBallastBytes;
}

void Supervisor::begin(const Task& task) {
  task_ = &task;
  stop_cause_ = StopCause::kNone;
  memory_limit_ = settings_.memory_limit != 0 ? static_cast<size_t>(settings_.memory_limit) : SIZE_MAX;
  collect_at_ = memory_limit_ - memory_limit_ / 4;
  if (task.observer != nullptr) [[unlikely]] {
    observe(task.observer->events());
    task.observer->on_begin();
  }
  watchdog_.watch(++run_id_);
  started_at_ = Stopwatch::now();
}

void Supervisor::end() {
  watchdog_.release();
  if (stopped() || is_busy_) [[unlikely]] {
    engine_.log.warning(concat("The ", task_->program.describe(), " ended after ", elapsed_ms(), " ms",
                               stopped() ? ": " + stop_error(*task_) : ""));
  }
  if (collector_is_tuned_) [[unlikely]]
    reset_collector();
  if (task_->observer != nullptr) [[unlikely]] {
    task_->observer->on_end();
    observe(0);
  }
  task_ = nullptr;
  is_busy_ = false;
  memory_limit_ = collect_at_ = SIZE_MAX;
  outside_heap_ = data_growth_ = 0;
  data_at_first_review_.reset();
}

int64_t Supervisor::elapsed_ms() const {
  return static_cast<int64_t>(engine_.stopwatch.to_us(Stopwatch::between(started_at_, Stopwatch::now())) / 1000);
}

void Supervisor::stop(StopCause cause) {
  if (!stopped()) stop_cause_ = cause;
  alert();
}

void Supervisor::raise_stop(lua_State* lua, StopCause cause) {
  stop(cause);
  // Nobody reads the value, and nil needs no memory.
  lua_pushnil(lua);
  lua_error(lua);
  __builtin_unreachable();
}

std::string Supervisor::stop_error(const Task& task) const {
  switch (stop_cause_) {
    case StopCause::kKilled: return "ERR Script killed by user with SCRIPT KILL...";
    case StopCause::kAborted: return "ERR script aborted for user request";
    case StopCause::kShutdown: return "ERR Script stopped and rolled back: the server is shutting down.";
    case StopCause::kReplyDepth: return "ERR reached lua stack limit";
    case StopCause::kTime:
      if (task.program.kind == Program::Kind::kLibrary) return "ERR FUNCTION LOAD timeout";
      return concat("ERR Script stopped and rolled back: it ran past script-time-limit (", task.time_limit_ms, " ms).");
    default:
      return concat("ERR Script stopped and rolled back: it ran out of memory (script-memory-limit is ",
                    settings_.memory_limit, " bytes).");
  }
}

// Any thread may call this: lua_sethook() is made to be called from a signal handler. If it races with disarm() and
// loses, the watchdog comes again.
void Supervisor::alert() {
  attention_.store(true, std::memory_order_relaxed);
  if (state_) lua_sethook(state_.get(), hook, LUA_MASKCOUNT | observed_events_.load(std::memory_order_relaxed), 1);
}

void Supervisor::disarm() {
  lua_sethook(state_.get(), hook, observed_events_.load(std::memory_order_relaxed), 0);
  attention_.store(false, std::memory_order_relaxed);
}

void Supervisor::observe(int events) {
  observed_events_ = events;
  alert();
}

void Supervisor::watch_coroutine(lua_State* coroutine) const {
  lua_sethook(coroutine, hook, LUA_MASKCOUNT | observed_events_, kCoroutineInstructionsPerPoll);
}

void Supervisor::hook(lua_State* lua, lua_Debug* frame) {
  Supervisor& self = of(lua);
  if (frame->event != LUA_HOOKCOUNT) {
    // A library may keep a coroutine, and with it a hook, from one run to the next.
    Observer* const observer = self.task_->observer;
    if (observer != nullptr && frame->event == LUA_HOOKRET) observer->on_return(lua, *frame);
    if (frame->event != LUA_HOOKLINE) return;
    if (observer != nullptr) observer->on_line(lua, *frame);
  }
  if (self.alerted() || (frame->event == LUA_HOOKCOUNT && lua == self.state_.get())) self.attend(lua);
}

void Supervisor::attend(lua_State* lua) {
  review(lua, true);
  raise_if_stopped(lua);
}

void Supervisor::review(lua_State* lua, bool may_serve_clients) {
  review_time(may_serve_clients);
  if (stopped()) return;
  measure_data_growth();
  if (wants_collection_ || !fits(0)) {
    // A command that is half done may be looking at what other clients would change.
    may_serve_clients ? collect(lua) : void(lua_gc(lua, LUA_GCCOLLECT, 0));
    wants_collection_ = false;
    large_bytes_since_collection_ = 0;
    // Each collection must have an eighth of the limit to win, or a script near it would do little else.
    const size_t next = std::max(memory_limit_ - memory_limit_ / 4, bytes_counted() + memory_limit_ / 8);
    collect_at_ = std::min(next, memory_limit_);
  }
  if (!fits(0)) stop(StopCause::kMemory);
}

void Supervisor::review_time(bool may_serve_clients) {
  if (stopped()) return;
  disarm();
  if (task_ == nullptr) return;
  const int64_t elapsed = elapsed_ms();
  const int64_t paused = task_->observer != nullptr ? task_->observer->paused_ms() : 0;
  if (task_->time_limit_ms != 0 && elapsed - paused >= task_->time_limit_ms) return stop(StopCause::kTime);
  const int64_t threshold = settings_.busy_threshold_ms;
  if (may_serve_clients && task_->caller != nullptr && threshold != 0 && elapsed >= threshold) serve_other_clients();
}

void Supervisor::serve_other_clients() {
  const Program& program = task_->program;
  if (!std::exchange(is_busy_, true)) {
    engine_.log.warning(concat("The ", program.describe(), " is still running after ", elapsed_ms(), " ms. ",
                               program.kind == Program::Kind::kScript ? "SCRIPT" : "FUNCTION",
                               " KILL stops it and undoes its writes."));
  }
  // Every client sees this, so it shows none of the script's text.
  engine_.executor.serve_while_busy(concat(busy_error(program.kind), " script: ", program.id,
                                           program.name_is_declared ? " " + quote(program.name) : ""));
}

// The journal's record of a new value is small, whatever the size of the value. What has only moved from the keyspace
// to the journal cancels out. This is too slow to measure at each
// command, and a script that has yet to meet the watchdog has had no time to add much.
void Supervisor::measure_data_growth() {
  const size_t bytes = engine_.store.bytes() + engine_.store.removed_bytes;
  if (!data_at_first_review_) data_at_first_review_ = bytes;
  data_growth_ = bytes - std::min(bytes, *data_at_first_review_);
  outside_heap_ = std::max(outside_heap_, data_growth_);
}

void* Supervisor::allocate(void* guard, void* block, size_t old_size, size_t size) {
  auto& self = static_cast<Supervisor&>(*static_cast<RunGuard*>(guard));
  if (size == 0) {
    if (block != nullptr) self.heap_.release(block, old_size);
    return nullptr;
  }
  if (size >= kLargeBlockBytes || self.bytes_counted() + size > self.collect_at_) [[unlikely]] {
    if (size > old_size && !self.admit(size - old_size)) return nullptr;
  }
  void* const result = block == nullptr ? self.heap_.allocate(size) : self.heap_.resize(block, old_size, size);
  if (result == nullptr) [[unlikely]]
    self.stop(StopCause::kMemory);
  return result;
}

// Lua 5.1 cannot collect inside its allocator, so this asks for a collection well before the limit.
bool Supervisor::admit(size_t bytes) {
  if (task_ == nullptr) return true;
  if (!fits(bytes) && !lenient) {
    stop(StopCause::kMemory);
    return false;
  }
  if (bytes >= kLargeBlockBytes) large_bytes_since_collection_ += bytes;
  const bool has_large_garbage = large_bytes_since_collection_ > std::max(kLeastLargeGarbage, heap_.used() / 2 + bytes);
  if (has_large_garbage || bytes_counted() + bytes > collect_at_) {
    wants_collection_ = true;
    alert();
  }
  return true;
}

void Supervisor::make_room(lua_State* lua, size_t bytes) {
  if (bytes <= memory_limit_) collect(lua);
  if (!fits(bytes)) stop(StopCause::kMemory);
  raise_if_stopped(lua);
}

void Supervisor::collect(lua_State* lua) {
  if (heap_.used() <= kLargestCollectedAtOnce) return void(lua_gc(lua, LUA_GCCOLLECT, 0));
  // The cycle under way spares whatever it had marked already, so it takes two.
  for (int cycles = 0; cycles < 2 && !stopped(); cycles += lua_gc(lua, LUA_GCSTEP, kCollectorStepKb)) {
    if (alerted()) review_time(true);
  }
}

int Supervisor::tune_collector(lua_State* lua, int option, int value) {
  collector_is_tuned_ = true;
  // At zero, or far above this, one step would be a whole cycle that nothing could interrupt.
  constexpr int kFastestCollector = 10'000;
  if (option == LUA_GCSETSTEPMUL && (value <= 0 || value > kFastestCollector)) value = kFastestCollector;
  return lua_gc(lua, option, value);
}

void Supervisor::reset_collector() {
  lua_gc(state_.get(), LUA_GCSETPAUSE, kCollectorPause);
  lua_gc(state_.get(), LUA_GCSETSTEPMUL, kCollectorSpeed);
  lua_gc(state_.get(), LUA_GCRESTART, 0);
  collector_is_tuned_ = false;
}

bool Supervisor::tick() {
  if (std::exchange(run_at_last_tick_, run_id_) != run_id_) {
    idle_cycles_due_ = heap_bytes() > kLeastLargeGarbage ? 2 : 0;
    return false;
  }
  watchdog_.sleep();
  heap_.trim();
  return idle_cycles_due_ > 0;
}

void Supervisor::collect_while_idle(lua_State* lua) {
  constexpr int64_t kBudgetUs = 2000;
  const int64_t deadline = monotonic_us() + kBudgetUs;
  while (idle_cycles_due_ > 0 && monotonic_us() < deadline)
    idle_cycles_due_ -= lua_gc(lua, LUA_GCSTEP, kCollectorStepKb);
}

}  // namespace perigee::script
