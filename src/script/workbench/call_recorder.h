#pragma once

#include <string>
#include <vector>

#include "base/clock.h"
#include "perigee/response.h"
#include "script/observer.h"

namespace perigee::script {

// One redis.call or redis.pcall. Long arguments and replies are cut short, with a note of what is missing.
struct Call {
  int line = 0;
  std::vector<std::string> words;
  Response reply;
  Stopwatch::Ticks ticks = 0;

  // SET greeting "two words" -> OK
  std::string to_string() const;
};

class CallRecorder : public Observer {
 public:
  void before_call(lua_State* lua, Argv argv) override;
  void after_call(lua_State* lua, Argv argv) override;

 protected:
  // About this much is kept of a call's arguments, and again of its reply.
  explicit CallRecorder(size_t bytes) : bytes_(bytes) {}
  ~CallRecorder() = default;

  virtual void record(Call call) = 0;

 private:
  size_t bytes_;
  Stopwatch::Ticks started_at_ = 0;
};

// Turns the command's reply on top of the stack, which stays there, back into a reply of about `bytes` at most.
Response read_command_reply(lua_State* lua, size_t bytes);

}  // namespace perigee::script
