#include "server/embedded_client.h"

#include <sched.h>

#include <algorithm>
#include <stdexcept>

namespace perigee {
namespace {

// Waking a thread on another processor takes many times as long as a command, so each side stays awake a moment for
// the other. On the same processor, that would only keep the other waiting.
int64_t stay_awake_until_us(int other_processor) {
  constexpr int64_t kMomentUs = 50;
  return other_processor != sched_getcpu() ? monotonic_us() + kMomentUs : 0;
}

}  // namespace

Response EmbeddedClient::execute(const std::vector<std::string>& command) {
  if (command.empty()) throw std::invalid_argument("perigee: a command needs a name");
  const std::lock_guard turn(one_call_);
  std::unique_lock lock(mutex_);
  if (disconnected_) throw std::runtime_error("perigee: the server has stopped");
  command_ = &command;
  caller_processor_ = sched_getcpu();
  const int64_t until_us = stay_awake_until_us(server_processor_);
  instance_.post([this] { send(); });
  lock.unlock();
  while (command_ != nullptr && monotonic_us() < until_us) continue;
  lock.lock();
  finished_.wait(lock, [this] { return command_ == nullptr; });
  if (!response_) throw std::runtime_error("perigee: the server stopped, or closed the session, without a reply");
  return std::move(*response_);
}

void EmbeddedClient::send() {
  if (disconnected_) return;
  if (!client_ || !client_->session().takes_commands()) {
    client_.emplace(instance_.engine());
    client_->session().set(Session::kUnauthenticated, false);
  }
  client_->send(std::vector<std::string_view>(command_.load()->begin(), command_.load()->end()));
  awaits_reply_ = true;
  instance_.engine().host.request_turn();
}

void EmbeddedClient::before_replies() {
  stay_awake();
  if (!awaits_reply_) return;
  Session& session = client_->session();
  const auto& services = instance_.engine().services();
  if (session.is(Session::kBlocked) || std::any_of(services.begin(), services.end(), [&](const Service* service) {
        return service->holds_replies(session);
      })) {
    return;
  }
  awaits_reply_ = false;
  finish(session.is(Session::kKilled) ? std::nullopt : client_->receive());
  stay_awake();
}

void EmbeddedClient::stay_awake() {
  if (awake_until_us_ == 0) return;
  if (monotonic_us() >= awake_until_us_) awake_until_us_ = 0;
  instance_.engine().host.request_turn();
}

void EmbeddedClient::finish(std::optional<Response> response) {
  {
    const std::lock_guard lock(mutex_);
    if (command_ == nullptr) return;
    response_ = std::move(response);
    server_processor_ = sched_getcpu();
    awake_until_us_ = stay_awake_until_us(caller_processor_);
    command_ = nullptr;
  }
  finished_.notify_one();
}

void EmbeddedClient::disconnect() {
  awaits_reply_ = false;
  client_.reset();
  {
    const std::lock_guard lock(mutex_);
    disconnected_ = true;
  }
  finish(std::nullopt);
}

}  // namespace perigee
