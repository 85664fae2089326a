#include "support/test_engine.h"

#include <algorithm>
#include <stdexcept>

#include "base/text.h"
#include "engine/config_file.h"
#include "store/expiry.h"

namespace perigee::test {

TestEngine::TestEngine(const std::vector<std::string>& flags, Host* host,
                       const std::function<void(Core&)>& before_start)
    : core_(host != nullptr ? *host : idle_host_) {
  engine().log.level = LogLevel::kNothing;
  engine().identity.embedded = true;
  engine().identity.test_mode = std::find(flags.begin(), flags.end(), "--dir") == flags.end();
  engine().clock.freeze();
  engine().clock.set_us(kStartMs * 1000);
  engine().random = Random(1);
  engine().store.reseed();
  load_arguments(engine().settings(), flags);
  if (before_start) before_start(core_);
  engine().start();
}

TestEngine::~TestEngine() = default;

LocalClient& TestEngine::client(int number) {
  auto& client = clients_[number];
  if (!client) client = std::make_unique<LocalClient>(engine());
  return *client;
}

void TestEngine::send(const std::vector<std::string>& words, int client_number) {
  client(client_number).send(std::vector<std::string_view>(words.begin(), words.end()));
  engine().end_turn();
}

Response TestEngine::call(const std::vector<std::string>& words, int client_number) {
  send(words, client_number);
  auto response = client(client_number).receive();
  if (!response) throw std::runtime_error("no reply to " + words.at(0));
  return std::move(*response);
}

std::string TestEngine::run(std::string_view line, int client_number) {
  send(split_words(line).value(), client_number);
  std::string replies;
  while (const auto response = client(client_number).receive())
    replies += (replies.empty() ? "" : " ; ") + response->to_string();
  return replies.empty() ? "(none)" : replies;
}

void TestEngine::advance(int64_t milliseconds) {
  engine().clock.set_us(engine().clock.now_us() + milliseconds * 1000);
  engine().active_expiry().run_to_completion();
  engine().executor.release_effects();
  engine().time_out_blocked_clients();
  engine().end_turn();
}

}  // namespace perigee::test
