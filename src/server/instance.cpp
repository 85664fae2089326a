#include "server/instance.h"

#include <asio/executor_work_guard.hpp>
#include <asio/post.hpp>
#include <asio/signal_set.hpp>
#include <asio/steady_timer.hpp>
#include <atomic>
#include <chrono>
#include <optional>

#include "base/version.h"
#include "engine/blocking.h"
#include "engine/shutdown_options.h"
#include "server/network.h"
#include "server/socket_dialer.h"

namespace perigee {

// While a long script polls from inside a handler, only the network is served: whatever would touch the data waits.
class Instance::Loop final : public Host {
 public:
  Loop() {
    core.use_dialer(dialer);
    engine.settings().add(
        {"logfile", bind_text(log_file, "path"), "The log's file. Empty for standard output.", Setting::kFixed});
  }

  ~Loop() {
    // Closed sockets leave handlers behind, which own their connections; those must go before the engine does.
    stopping_ = true;
    network.close_all();
    io.restart();
    io.poll();
  }

  void poll() override {
    // Bounded, or busy clients could keep the script from ever going on.
    constexpr int kMostHandlers = 1024;
    for (int i = 0; i < kMostHandlers && io.poll_one() != 0;) ++i;
    request_turn();
  }

  void request_turn() override {
    if (!turn_requested.exchange(true)) asio::post(io, [this] { run_turn(); });
  }

  void stop() override {
    stops_after_turn_ = true;
    request_turn();
  }

  void run() {
    const auto work = asio::make_work_guard(io);
    await_tick();
    request_turn();
    io.run();
  }

  void await_signal() {
    if (!signals_) signals_.emplace(io, SIGTERM, SIGINT);
    signals_->async_wait([this](const asio::error_code& error, int signal) {
      if (error || stopping_) return;
      engine.log.warning(signal == SIGTERM ? "Received SIGTERM" : "Received SIGINT");
      await_signal();
      engine.shut_down(shutdown_for_signal(engine.settings(), signal));
    });
  }

  // These two outlive the core, whose threads may ask for a turn until they end.
  asio::io_context io;
  std::atomic<bool> turn_requested = false;
  Core core{*this};
  Engine& engine = core.engine();
  Network network{engine, io};
  SocketDialer dialer{engine, io, network.tls};
  std::string log_file;

 private:
  void when_due(asio::steady_timer& timer, std::chrono::microseconds delay, void (Loop::*action)()) {
    timer.expires_after(delay);
    timer.async_wait([this, action](const asio::error_code& error) {
      if (!error && !stopping_) (this->*action)();
    });
  }

  void await_tick() { when_due(tick_timer_, std::chrono::milliseconds(100), &Loop::tick); }

  void tick() {
    await_tick();
    if (engine.executor.is_running()) return;
    engine.tick();
    network.tick();
    work_in_background();
  }

  void work_in_background() {
    if (engine.executor.is_running()) return;
    if (engine.do_background_work()) when_due(work_timer_, std::chrono::milliseconds(1), &Loop::work_in_background);
    request_turn();
  }

  void time_out_blocked_clients() {
    armed_deadline_us_.reset();
    if (engine.executor.is_running()) return;
    engine.time_out_blocked_clients();
    request_turn();
  }

  // Only for a sooner deadline: a timer that goes off for nothing costs less than moving it at every block.
  void arm_deadline_timer() {
    const auto deadline = engine.blocking().next_deadline_us();
    if (!deadline || engine.clock.frozen() || engine.executor.is_running()) return;
    // Tests move the clock, and so do people, so no wait is longer than a tick.
    constexpr int64_t kLongestWaitUs = 100'000;
    const int64_t delay_us = std::min(*deadline - engine.clock.now_us(), kLongestWaitUs);
    const int64_t due_us = monotonic_us() + delay_us;
    if (armed_deadline_us_ && *armed_deadline_us_ <= due_us) return;
    armed_deadline_us_ = due_us;
    when_due(deadline_timer_, std::chrono::microseconds(delay_us), &Loop::time_out_blocked_clients);
  }

  void run_turn() {
    turn_requested = false;
    if (stopping_) return;
    network.run_turn();
    arm_deadline_timer();
    if (stops_after_turn_ && !engine.executor.is_running()) io.stop();
  }

  asio::steady_timer tick_timer_{io};
  asio::steady_timer work_timer_{io};
  asio::steady_timer deadline_timer_{io};
  std::optional<asio::signal_set> signals_;
  std::optional<int64_t> armed_deadline_us_;  // monotonic
  bool stops_after_turn_ = false;
  bool stopping_ = false;
};

Instance::Instance() : loop_(std::make_unique<Loop>()) {}

Instance::~Instance() = default;

Core& Instance::core() { return loop_->core; }

void Instance::start() {
  const std::string& log_file = loop_->log_file;
  if (!log_file.empty())
    engine().log.open(log_file.starts_with('/') ? log_file : engine().identity.directory + "/" + log_file);
  // The port first: finding it taken should not cost the time of loading the data.
  loop_->network.listeners.open();
  loop_->dialer.check_settings();
  engine().start();
  engine().log.notice(concat("Perigee ", perigee_version(), ": Ready to accept connections at ", url()));
}

void Instance::run() {
  loop_->run();
  loop_->network.close_all();
  engine().log.notice("Perigee has stopped");
}

bool Instance::chooses_port() const { return loop_->network.listeners.chooses_port(); }

std::string Instance::url() const { return loop_->network.listeners.url(); }

int64_t Instance::most_clients() const { return loop_->network.limits.most_clients; }

void Instance::handle_signals() { loop_->await_signal(); }

void Instance::post(std::function<void()> work) { asio::post(loop_->io, std::move(work)); }

}  // namespace perigee
