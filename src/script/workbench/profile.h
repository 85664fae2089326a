#pragma once

#include <vector>

#include "base/clock.h"
#include "script/observer.h"

namespace perigee::script {

// Divides a program's time among its lines. A line has the time of the commands and library functions that it calls,
// but not that of the program's own functions, whose lines have it. The time of the measuring is left out.
class Profile final : public Observer {
 public:
  struct Line {
    uint64_t hits = 0;
    Stopwatch::Ticks ticks = 0;
  };

  explicit Profile(size_t line_count) : lines_(line_count + 1) {}

  uint64_t calls() const { return calls_; }
  // By number. Line zero has what came before the first line, and after the last: the arguments and the reply.
  const std::vector<Line>& lines() const { return lines_; }

  int events() const override { return LUA_MASKLINE | LUA_MASKRET; }
  void on_begin() override;
  void on_end() override { charge(); }
  void on_line(lua_State* lua, lua_Debug& frame) override;
  void on_return(lua_State* lua, lua_Debug& frame) override;

 private:
  void charge() { lines_[current_].ticks += Stopwatch::between(since_, Stopwatch::now()); }
  void move_to(int line);

  std::vector<Line> lines_;
  uint64_t calls_ = 0;
  size_t current_ = 0;
  Stopwatch::Ticks since_ = 0;
};

}  // namespace perigee::script
