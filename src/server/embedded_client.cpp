#include "server/embedded_client.h"

#include <algorithm>
#include <stdexcept>

namespace perigee {

Response EmbeddedClient::execute(const std::vector<std::string>& command) {
  if (command.empty()) throw std::invalid_argument("perigee: a command needs a name");
  const std::lock_guard turn(one_call_);
  std::unique_lock lock(mutex_);
  if (disconnected_) throw std::runtime_error("perigee: the server has stopped");
  command_ = &command;
  instance_.post([this] { send(); });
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
  client_->send(std::vector<std::string_view>(command_->begin(), command_->end()));
  awaits_reply_ = true;
  instance_.engine().host.request_turn();
}

void EmbeddedClient::before_replies() {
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
}

void EmbeddedClient::finish(std::optional<Response> response) {
  {
    const std::lock_guard lock(mutex_);
    if (command_ == nullptr) return;
    response_ = std::move(response);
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
