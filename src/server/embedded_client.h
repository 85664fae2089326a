#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "engine/local_client.h"
#include "server/instance.h"

namespace perigee {

// A session that other threads run commands in. Like a socket's, its replies leave at the end of a turn, after the log.
class EmbeddedClient final : public Service {
 public:
  explicit EmbeddedClient(Instance& instance) : instance_(instance) {}

  // From any thread but the server's. Calls take turns.
  Response execute(const std::vector<std::string>& command);
  // From the server's thread, when its loop has ended.
  void disconnect();

  void before_replies() override;

 private:
  void send();
  void stay_awake();
  void finish(std::optional<Response> response);

  Instance& instance_;
  std::optional<LocalClient> client_;
  bool awaits_reply_ = false;
  int64_t awake_until_us_ = 0;

  std::mutex one_call_;
  std::mutex mutex_;
  std::condition_variable finished_;
  std::atomic<const std::vector<std::string>*> command_ = nullptr;  // null once it is answered
  std::optional<Response> response_;
  int caller_processor_ = -1;
  int server_processor_ = -1;
  bool disconnected_ = false;
};

}  // namespace perigee
