#include "script/workbench/debugger/debugger.h"

#include "script/workbench/call_recorder.h"
#include "script/workbench/debugger/inspection.h"
#include "script/workbench/source_lines.h"

namespace perigee::script {

void Debugger::on_line(lua_State* lua, lua_Debug& frame) {
  constexpr uint64_t kLinesBetweenChecks = 1024;
  if (++lines_run_ % kLinesBetweenChecks == 0 && !console_.is_connected()) {
    Supervisor::of(lua).raise_stop(lua, StopCause::kAborted);
  }
  if (mode_ == Mode::kEvaluating || Supervisor::of(lua).stopped() || !is_program_code(lua, frame)) return;
  listing_.current = frame.currentline;
  if (std::exchange(breakpoint_was_called_, false)) return pause(lua, "redis.breakpoint() called");
  if (listing_.has_breakpoint(frame.currentline)) return pause(lua, "break point");
  if (mode_ == Mode::kStepping) pause(lua, "step over");
}

void Debugger::pause(lua_State* lua, std::string_view reason) {
  console_.say(concat("* Stopped at ", listing_.current, ", stop reason = ", reason));
  listing_.show(listing_.current);
  const int top = lua_gettop(lua);
  for (bool stays = true; stays; lua_settop(lua, top)) {
    const std::vector<std::string> request = await_request(lua);
    const std::vector<std::string_view> words(request.begin(), request.end());
    stays = words.empty() || obey(lua, to_lower(words.front()), Argv(words).subspan(1));
  }
}

std::vector<std::string> Debugger::await_request(lua_State* lua) {
  Supervisor& supervisor = Supervisor::of(lua);
  paused_since_us_ = monotonic_us();
  auto request = console_.ask([&] {
    supervisor.review_time(true);
    return !supervisor.stopped();
  });
  paused_us_ += monotonic_us() - paused_since_us_.value_or(0);
  paused_since_us_.reset();
  if (!request) supervisor.raise_stop(lua, StopCause::kAborted);
  return std::move(*request);
}

int64_t Debugger::paused_ms() const {
  return (paused_us_ + (paused_since_us_ ? monotonic_us() - *paused_since_us_ : 0)) / 1000;
}

void Debugger::before_call(lua_State* /*lua*/, Argv argv) {
  if (mode_ != Mode::kStepping) return;
  constexpr size_t kMostWords = 10;
  std::string line = "<redis>";
  for (const std::string_view word : argv.first(std::min(argv.size(), kMostWords))) {
    line += concat(" ", word.substr(0, longest_value_), word.size() > longest_value_ ? "..." : "");
  }
  if (argv.size() > kMostWords) line += concat(" ... (", argv.size() - kMostWords, " more)");
  console_.say(line);
}

void Debugger::after_call(lua_State* lua, Argv /*argv*/) {
  if (mode_ != Mode::kStepping) return;
  // A short element takes more of the allowance than of the line.
  constexpr size_t kMargin = 8;
  const Response reply = read_command_reply(lua, std::min(longest_value_ * kMargin, kUntrimmed));
  if (reply.is_error()) console_.say("<error> -" + reply.text);
  say_trimmed("<reply> " + reply_text(reply));
}

bool Debugger::on_breakpoint() { return breakpoint_was_called_ = true; }

void Debugger::on_debug(lua_State* lua) {
  console_.say(concat("<debug> line ", program_line(lua), ": ", arguments_text(lua, kUntrimmed)));
}

void Debugger::say_trimmed(std::string_view line) {
  console_.say(concat(line.substr(0, longest_value_), line.size() > longest_value_ ? " ..." : ""));
}

}  // namespace perigee::script
