#pragma once

#include <span>
#include <string_view>

#include "engine/context.h"

namespace perigee {

// A command that has been parsed and looked up, but not yet checked.
struct Request {
  CommandEntry* command;
  Argv argv;
};

// The one way to a command, whether from a socket, a script, EXEC, the log or a primary.
class Executor {
 public:
  explicit Executor(Engine& engine);

  // Call this before a run of submit(): it reads the clocks once for all of them.
  void begin_batch();

  // Brings the keys and members that a batch names into the processor's cache together, not one miss after another.
  void prefetch(const Session& session, std::span<const Request> batch) const;

  // A session's own command: it is checked, then queued, postponed or run. The reply goes to session.reply, and the
  // effects are released.
  void submit(Session& session, const Request& request);
  void submit(Session& session, Argv argv);

  // A call from a script or from EXEC, whose arity has been checked, judged by `flags`. The reply, which may be a
  // refusal, goes to ctx.reply. Exceptions other than CommandError pass through.
  void call(Context& ctx, CommandFlags flags);

  // Runs a parked command again, or its time-out handler. False if it blocked once more.
  bool resume(Session& session, Request request, Handler handler);

  // Commits the feed and delivers queued events. Whoever changes the store outside a command calls it afterwards.
  void release_effects();

  // Whether a command is on the stack, as it is for anything that runs from serve_while_busy().
  bool is_running() const { return depth_ != 0; }
  // The session whose command is running or releasing its effects, or null.
  Session* current_session() const { return current_; }

  // For a script that is taking long: answers other clients, most of them with `busy_error`.
  void serve_while_busy(std::string_view busy_error);

  // How long the batch has run, as of the end of its last command.
  Stopwatch::Ticks batch_ticks() const { return Stopwatch::between(batch_start_, last_tick_); }

 private:
  bool admit(Context& ctx);
  void reject(Session& session, CommandEntry* command, std::string_view error);
  void run_for_client(Context& ctx, Handler handler);
  void invoke(Context& ctx, Handler handler);
  void invoke_with_reply_limit(Context& ctx, Handler handler);
  void account(Context& ctx, Stopwatch::Ticks took);
  void finish_request(Session& session, Reply::Mark reply_start);

  Engine& engine_;
  Store& store_;
  int depth_ = 0;
  Session* current_ = nullptr;
  bool releasing_ = false;
  Stopwatch::Ticks batch_start_ = 0;
  // One command's end is the next one's start, which halves the readings of the counter.
  Stopwatch::Ticks last_tick_ = 0;
  Stopwatch::Ticks clock_stale_at_ = 0;
};

}  // namespace perigee
