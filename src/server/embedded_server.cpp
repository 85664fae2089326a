#include <csignal>
#include <mutex>
#include <stdexcept>
#include <thread>

#include "base/scoped.h"
#include "engine/config_file.h"
#include "perigee/server.h"
#include "server/embedded_client.h"
#include "server/instance.h"

namespace perigee {

class Server::Runner {
 public:
  explicit Runner(const std::vector<std::string>& flags) {
    Engine& engine = instance_.engine();
    engine.identity.embedded = true;
    engine.log.use_standard_error();
    load_arguments(engine.settings(),
                   std::vector<std::string>{"--test-mode", "yes", "--port", "auto", "--loglevel", "warning"});
    load_arguments(engine.settings(), flags);

    // The server's threads inherit a mask that leaves every signal to the host's own, and keeps SIGPIPE harmless.
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const ScopeExit restore([&] { pthread_sigmask(SIG_SETMASK, &before, nullptr); });

    instance_.start();
    port = static_cast<uint16_t>(engine.identity.port);
    url = instance_.url();
    thread_ = std::thread([this] {
      instance_.run();
      commands_.disconnect();
      clock_control_.disconnect();
    });
  }

  Response execute(const std::vector<std::string>& command) { return commands_.execute(command); }

  // In a session of its own, so that it works while another thread's command is blocked.
  void control_clock(const std::vector<std::string>& command) {
    const Response response = clock_control_.execute(command);
    if (response.is_error()) throw std::runtime_error("perigee: cannot move the clock: " + response.text);
  }

  void stop() {
    std::call_once(stopped_, [this] {
      instance_.post([this] {
        if (running_) instance_.engine().shut_down({.force = true});
      });
      thread_.join();
      running_ = false;
    });
  }

  uint16_t port = 0;
  std::string url;

 private:
  bool running_ = true;
  Instance instance_;
  EmbeddedClient& commands_ = instance_.core().emplace<EmbeddedClient>(instance_);
  EmbeddedClient& clock_control_ = instance_.core().emplace<EmbeddedClient>(instance_);
  std::thread thread_;
  std::once_flag stopped_;
};

Server::Server(const std::vector<std::string>& flags) : runner_(std::make_unique<Runner>(flags)) {}

Server::~Server() { stop(); }

uint16_t Server::port() const { return runner_->port; }

const std::string& Server::url() const { return runner_->url; }

Response Server::execute(const std::vector<std::string>& command) { return runner_->execute(command); }

void Server::freeze_clock() { runner_->control_clock({"TEST", "FREEZE"}); }

void Server::set_clock(std::chrono::system_clock::time_point time) {
  runner_->control_clock({"TEST", "SETTIME", concat(time.time_since_epoch() / std::chrono::milliseconds(1))});
}

void Server::advance_clock(std::chrono::milliseconds duration) {
  runner_->control_clock({"TEST", "ADVANCE", concat(duration.count())});
}

void Server::release_clock() { runner_->control_clock({"TEST", "RELEASE"}); }

void Server::stop() { runner_->stop(); }

}  // namespace perigee
