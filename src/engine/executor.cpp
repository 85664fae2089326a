#include "engine/executor.h"

#include "base/scoped.h"
#include "engine/admission.h"
#include "engine/blocking.h"
#include "engine/engine.h"
#include "engine/memory_limit.h"
#include "engine/monitors.h"
#include "engine/session.h"
#include "engine/slow_log.h"
#include "engine/tracking.h"
#include "engine/watches.h"

namespace perigee {
namespace {

// Commands share a reading of the clock for at most this long.
constexpr int64_t kClockReadingLifeUs = 100;

constexpr uint32_t kRestrictedSession =
    Session::kUnauthenticated | Session::kLimitedUser | Session::kSubscribed | Session::kMonitoring;

}  // namespace

Executor::Executor(Engine& engine) : engine_(engine), store_(engine.store) {}

void Executor::begin_batch() {
  if (is_running()) return;
  engine_.clock.refresh();
  batch_start_ = last_tick_ = Stopwatch::now();
  clock_stale_at_ = last_tick_ + engine_.stopwatch.from_us(kClockReadingLifeUs);
}

[[gnu::always_inline]] inline void Executor::invoke(Context& ctx, Handler handler) {
  Monitors& monitors = engine_.monitors();
  const bool shown_first = ctx.command.is(kRunsScript);
  if (monitors.any() && shown_first) [[unlikely]]
    monitors.record(ctx);

  const uint64_t changes_before = store_.changes;
  const Reply::Mark reply_start = ctx.reply.mark();
  try {
    handler(ctx, Args(ctx.argv.subspan(ctx.command.name_words())));
  } catch (const CommandError& error) {
    ctx.reply.rewind(reply_start);
    ctx.error(error.text());
  }
  if (store_.changes != changes_before && !ctx.propagated && ctx.command.is(kWrite)) {
    store_.feed.append(ctx.db.index(), ctx.argv);
  }

  if (monitors.any() && !shown_first && !ctx.resumed) [[unlikely]]
    monitors.record(ctx);
  if (ctx.session.is(Session::kTracking)) [[unlikely]]
    engine_.tracking().after_command(ctx);
}

// Only a read can be stopped half way and answered with an error, and only a read can ask for more than the data holds.
[[gnu::always_inline]] inline void Executor::invoke_with_reply_limit(Context& ctx, Handler handler) {
  RespWriter& reply = ctx.session.reply;
  if (ctx.command.is(kReadOnly)) reply.set_limit(static_cast<size_t>(engine_.limits.largest_reply));
  invoke(ctx, handler);
  reply.set_limit(RespWriter::kUnlimited);
}

[[gnu::always_inline]] inline void Executor::account(Context& ctx, Stopwatch::Ticks took) {
  if (ctx.blocked) return;
  ++engine_.stats.commands;
  ++ctx.session.commands;
  ctx.command.stats.count_call(took);
  ctx.command.stats.failed += ctx.failed ? 1 : 0;
  if (took >= engine_.slow_log().threshold_ticks()) [[unlikely]] {
    engine_.slow_log().record(ctx, took);
  }
}

void Executor::call(Context& ctx, CommandFlags flags) {
  if (engine_.conditions.any() || ctx.session.is(kRestrictedSession)) [[unlikely]] {
    if (const auto error = refusal(ctx, flags)) {
      ++ctx.command.stats.rejected;
      return ctx.error(*error);
    }
  }
  const Stopwatch::Ticks start = Stopwatch::now();
  ctx.origin == Origin::kScript ? invoke(ctx, ctx.command.run) : invoke_with_reply_limit(ctx, ctx.command.run);
  account(ctx, Stopwatch::between(start, Stopwatch::now()));
}

[[gnu::always_inline]] inline void Executor::run_for_client(Context& ctx, Handler handler) {
  Session& session = ctx.session;
  const Stopwatch::Ticks start = is_running() ? Stopwatch::now() : last_tick_;
  {
    const ScopedValue depth(depth_, depth_ + 1);
    const ScopedValue touches(store_.touches_keys, !session.is(Session::kNoTouch));
    const ScopedValue expiry(store_.expiry_mode, session.is_authoritative() ? ExpiryMode::kIgnore : store_.expiry_mode);
    invoke_with_reply_limit(ctx, handler);
  }
  last_tick_ = ctx.ended_at != 0 ? ctx.ended_at : Stopwatch::now();
  account(ctx, Stopwatch::between(start, last_tick_));
}

void Executor::reject(Session& session, CommandEntry* command, std::string_view error) {
  if (command != nullptr) ++command->stats.rejected;
  std::string text(error);
  if (command != nullptr && command->name == "exec") {
    text = concat("EXECABORT Transaction discarded because of: ", error.starts_with("ERR ") ? error.substr(4) : error);
    session.transaction.reset();
    engine_.watches().clear(session);
  } else if (session.transaction) {
    session.transaction->refused = true;
  }
  engine_.stats.count_error(text);
  session.reply.error(text);
}

// Whether the command is to run now. If not, it has been refused, postponed or queued.
bool Executor::admit(Context& ctx) {
  Session& session = ctx.session;
  if (engine_.conditions.is_raised(Conditions::kMemoryLimited) && !is_running() && !session.is_authoritative()) {
    engine_.memory_limit().enforce();
  }
  const CommandFlags flags = effective_flags(ctx);
  if (const auto error = refusal(ctx, flags)) {
    reject(session, &ctx.command, *error);
    return false;
  }
  if (is_postponed(ctx, flags) && ctx.block({.reason = Wait::Reason::kPause})) return false;
  if (!session.transaction || ctx.command.is(kNotQueued)) return true;
  session.transaction->bytes +=
      session.transaction->queued.emplace_back(Transaction::Queued{&ctx.command, OwnedArgv(ctx.argv)}).argv.bytes();
  session.reply.status("QUEUED");
  return false;
}

[[gnu::always_inline]] inline void Executor::finish_request(Session& session, Reply::Mark reply_start) {
  if (session.reply_mode != Session::ReplyMode::kOn) [[unlikely]] {
    using enum Session::ReplyMode;
    // Confirmations of subscriptions are pushes, which CLIENT REPLY does not silence.
    const CommandEntry* const command = session.last_command;
    if (command == nullptr || !command->is(kPubSub) || !command->is(kWhileSubscribed))
      session.reply.rewind(reply_start);
    if (session.reply_mode != kOff) session.reply_mode = session.reply_mode == kSkipNext ? kSkipThis : kOn;
  }
  if (is_running()) return;
  if (store_.feed.has_open_unit()) {
    store_.feed.commit();
    // A read that expired a key need not wait for the log, which may be failing.
    if (session.last_command == nullptr || !session.last_command->is(kReadOnly)) {
      session.log_position = store_.feed.log().position();
    }
    session.replication_position = store_.feed.replicas().position();
  }
  if (engine_.has_effects()) release_effects();
  if (last_tick_ >= clock_stale_at_) [[unlikely]] {
    engine_.clock.refresh();
    clock_stale_at_ = last_tick_ + engine_.stopwatch.from_us(kClockReadingLifeUs);
  }
}

void Executor::submit(Session& session, const Request& request) {
  const auto& [command, argv] = request;
  const ScopedValue current(current_, &session);
  const Reply::Mark reply_start = session.reply.mark();
  session.last_command = command;
  if (!CommandTable::is_known(command, argv) || !command->accepts(argv.size())) [[unlikely]] {
    reject(session, CommandTable::is_known(command, argv) ? command : nullptr, malformed_command_error(command, argv));
  } else {
    Context ctx{engine_, session, store_.database(session.db), session.reply, *command, argv};
    const bool plain = !engine_.conditions.any() && !session.is(kRestrictedSession) && !session.transaction &&
                       session.role == Session::Role::kClient;
    if (plain || admit(ctx)) run_for_client(ctx, command->run);
    if (ctx.blocked) return release_effects();
  }
  finish_request(session, reply_start);
}

void Executor::submit(Session& session, Argv argv) { submit(session, {engine_.commands.resolve(argv), argv}); }

bool Executor::resume(Session& session, Request request, Handler handler) {
  const ScopedValue current(current_, &session);
  const Reply::Mark reply_start = session.reply.mark();
  Context ctx{engine_, session, store_.database(session.db), session.reply, *request.command, request.argv};
  ctx.resumed = true;
  // Its permissions, or the server's role, may have changed while it waited.
  const auto error = handler == ctx.command.run ? refusal(ctx, ctx.command.flags & ~kDenyOom) : std::nullopt;
  last_tick_ = Stopwatch::now();
  error ? reject(session, &ctx.command, *error) : run_for_client(ctx, handler);
  if (!ctx.blocked) finish_request(session, reply_start);
  // Its changes must not pass for those of the client that woke it.
  if (releasing_) engine_.deliver_events();
  return !ctx.blocked;
}

void Executor::release_effects() {
  if (is_running() || releasing_) return;
  const ScopedValue releasing(releasing_, true);
  do {
    store_.feed.commit();
    engine_.deliver_events();
  } while (engine_.blocking().serve_next_ready_key());
}

void Executor::serve_while_busy(std::string_view busy_error) {
  const ScopedValue expiry(store_.expiry_mode, ExpiryMode::kHide);
  engine_.conditions.set(Conditions::kBusy, true, busy_error);
  const ScopeExit lower([this] { engine_.conditions.set(Conditions::kBusy, false); });
  engine_.host.poll();
}

}  // namespace perigee
