#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/local_client.h"
#include "server/core.h"

namespace perigee::test {

// A whole server without a network or a disk. Its clock is frozen at kStartMs and its chance is seeded.
class TestEngine {
 public:
  static constexpr UnixMs kStartMs = 1'700'000'000'000;

  // Flags, as on the command line. Without a --dir among them it keeps nothing on disk.
  explicit TestEngine(const std::vector<std::string>& flags = {}, Host* host = nullptr,
                      const std::function<void(Core&)>& before_start = {});
  ~TestEngine();

  Core& core() { return core_; }
  Engine& engine() { return core_.engine(); }
  // Made on first use.
  LocalClient& client(int number = 1);

  // Throws if the command gives no reply.
  Response call(const std::vector<std::string>& words, int client_number = 1);

  // Runs a line such as `SET key "two words"`, or nothing if it is empty. Returns all that the client has been sent
  // since the last time, each as Response::to_string() writes it, with " ; " between them; or "(none)".
  std::string run(std::string_view line, int client_number = 1);

  // Moves the clock, times out blocked clients and expires what is due.
  void advance(int64_t milliseconds);

 private:
  void send(const std::vector<std::string>& words, int client_number);

  IdleHost idle_host_;
  Core core_;
  std::map<int, std::unique_ptr<LocalClient>> clients_;
};

}  // namespace perigee::test
