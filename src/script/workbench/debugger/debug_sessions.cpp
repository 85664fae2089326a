#include "script/workbench/debugger/debug_sessions.h"

#include <sys/socket.h>
#include <sys/wait.h>

#include <system_error>

#include "base/child_process.h"
#include "engine/engine.h"
#include "script/workbench/commands.h"
#include "script/workbench/debugger/debugger.h"
#include "script/workbench/isolation.h"

namespace perigee::script {
namespace {

// Each may come to hold a whole copy of the data.
constexpr size_t kMostDebugChildren = 4;

// Leaves all that remains to be sent in the session's output.
void run_under_debugger(Context& ctx, std::string_view source, const Invocation& invocation) {
  Console console(ctx.session.link);
  Debugger debugger(ctx, console, source, invocation);
  Isolation isolation(ctx.engine, ctx.owner<Scripting>());
  try {
    Script& script = isolation.scripts.add(source, false, &ctx);
    script.observer = &debugger;
    isolation.scripts.run(script, invocation, ctx);
  } catch (const CommandError& error) {
    ctx.error(error.text());
  }
  ctx.session.reply.buffer().insert(0, console.farewell());
}

int debug_in_child(Context& ctx, std::string_view source, const Invocation& invocation, int descriptor) {
  // The event loop, the log's file and the other threads all stayed behind, and any of their locks may be held.
  ctx.owner<Scripting>().settings.busy_threshold_ms = 0;
  ctx.engine.log.level = LogLevel::kNothing;
  new (&ctx.store().reclaimer) Reclaimer();

  run_under_debugger(ctx, source, invocation);
  std::string output(ctx.session.reply.buffer().view());
  for (std::string ignored; !output.empty() && ctx.session.link.exchange(output, ignored, -1);) {
  }
  return ::shutdown(descriptor, SHUT_WR);
}

}  // namespace

void script_debug(Context& ctx, Args args) {
  if (ctx.origin != Origin::kClient) fail("ERR SCRIPT DEBUG must be called outside a pipeline");
  const uint32_t mode = args.accept("yes")    ? Session::kDebugsInChild
                        : args.accept("sync") ? Session::kDebugsInPlace
                                              : 0;
  if (mode == 0 && !args.accept("no")) fail("ERR Use SCRIPT DEBUG YES/SYNC/NO");
  if (mode != 0 && ctx.session.link.info().descriptor < 0) fail("ERR SCRIPT DEBUG needs a client with a socket");
  if (mode == Session::kDebugsInChild && ctx.engine.identity.embedded) {
    fail("ERR An embedded server does not fork. Use SCRIPT DEBUG SYNC");
  }
  ctx.session.set(DebugSessions::kAnyMode, false);
  ctx.session.set(mode, true);
  ctx.reply.ok();
}

DebugSessions::~DebugSessions() {
  for (const auto& [id, child] : children_) end_child(child);
}

void DebugSessions::run(Context& ctx, std::string_view source, const Invocation& invocation) {
  Session& session = ctx.session;
  // The debugger would overtake replies that may be waiting for the log.
  if (ctx.origin != Origin::kClient || !session.reply.buffer().empty() ||
      session.reply_mode != Session::ReplyMode::kOn) {
    fail("ERR A script cannot be debugged in a pipeline or a transaction");
  }
  if (session.is(Session::kSubscribed | Session::kMonitoring | Session::kTracking)) {
    fail("ERR A script cannot be debugged by a client that subscribes, monitors or tracks keys");
  }
  if (session.is(Session::kDebugsInPlace)) {
    engine_.log.notice(concat("Client ", session.id, " is debugging a script, and other clients wait meanwhile"));
    session.set(Session::kInDebugger, true);
    run_under_debugger(ctx, source, invocation);
    return session.set(Session::kClosing, true);
  }
  if (children_.size() >= kMostDebugChildren) tick();
  if (children_.size() >= kMostDebugChildren) fail("ERR ", kMostDebugChildren, " scripts are being debugged already");
  try {
    const int descriptor = session.link.info().descriptor;
    children_[session.id] =
        start_child({descriptor}, [&] { return debug_in_child(ctx, source, invocation, descriptor); });
  } catch (const std::system_error& error) {
    fail("ERR ", error.what());
  }
  session.set(Session::kInDebugger, true);
  engine_.log.notice(concat("Client ", session.id, " is debugging a script in process ", children_[session.id]));
}

void DebugSessions::tick() {
  std::erase_if(children_, [this](const auto& entry) {
    const auto [id, child] = entry;
    Session* const session = engine_.find_session(id);
    if (session != nullptr && ::waitpid(child, nullptr, WNOHANG) == 0) return false;
    session != nullptr ? engine_.kill(*session) : end_child(child);
    return true;
  });
}

}  // namespace perigee::script
