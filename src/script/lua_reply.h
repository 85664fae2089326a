#pragma once

// The sink behind redis.call: it builds a command's reply as a Lua value, on the stack of the calling coroutine. Each
// aggregate that is still being filled lies on that stack, and has a frame here.

#include <vector>

#include "resp/reply.h"
#include "script/supervisor.h"

namespace perigee::script {

// Thrown through a command's handler, which no Lua error may cross, when the script has been stopped.
struct ScriptStopped {};

// Pushes {err = text}, marked as having been counted in the server's statistics.
void push_counted_error(lua_State* lua, std::string_view text);
inline constexpr std::string_view kErrorCountedField = "ignore_error_stats_update";

// Replaces the value on top of the stack with {tag = value}.
void tag_value(lua_State* lua, std::string_view tag);

class LuaReply final : public Reply {
 public:
  explicit LuaReply(Supervisor& supervisor) : supervisor_(supervisor) {}

  // The reply goes above the `base` values that are on the stack.
  void begin(lua_State* lua, int base, bool may_serve_clients) {
    lua_ = lua;
    base_ = base;
    may_serve_clients_ = may_serve_clients;
    is_error_ = false;
    frames_.clear();
  }
  bool is_error() const { return is_error_; }

  void status(std::string_view text) override;
  void error(std::string_view text) override;
  void integer(int64_t value) override;
  void bulk(std::string_view bytes) override;
  void null() override;
  void null_array() override { null(); }
  void boolean(bool value) override;
  void real(double value) override;
  void big_number(std::string_view digits) override;
  void verbatim(std::string_view format, std::string_view text) override;
  void aggregate(Aggregate kind, size_t count) override;
  Mark open(Aggregate kind) override;
  void close(Mark opened, Aggregate kind, size_t count) override;
  // Only a whole reply can be dropped.
  Mark mark() override { return 0; }
  void rewind(Mark mark) override;

 private:
  struct Frame {
    Aggregate kind;
    size_t expected;
    size_t filled = 0;
  };

  void start_table(Aggregate kind, size_t expected, size_t room);
  void finish_table();
  // Moves the value on top of the stack into the aggregate that awaits it, if there is one.
  void place() {
    if (!frames_.empty()) place_in_table();
  }
  void place_in_table();

  Supervisor& supervisor_;
  lua_State* lua_ = nullptr;
  int base_ = 0;
  bool may_serve_clients_ = false;
  bool is_error_ = false;
  std::vector<Frame> frames_;
};

}  // namespace perigee::script
