#include "commands/families.h"
#include "engine/admission.h"
#include "engine/engine.h"
#include "engine/session.h"
#include "engine/watches.h"

namespace perigee {
namespace {

void multi(Context& ctx, Args /*args*/) {
  if (ctx.session.transaction) fail("ERR MULTI calls can not be nested");
  ctx.session.transaction = std::make_unique<Transaction>();
  ctx.reply.ok();
}

void discard(Context& ctx, Args /*args*/) {
  if (!ctx.session.transaction) fail("ERR DISCARD without MULTI");
  ctx.session.transaction.reset();
  ctx.engine.watches().clear(ctx.session);
  ctx.reply.ok();
}

Context queued_call(const Context& exec, const Transaction::Queued& queued) {
  return {exec.engine,        exec.session,        exec.store().database(exec.session.db), exec.reply, *queued.command,
          queued.argv.view(), Origin::kTransaction};
}

void exec(Context& ctx, Args /*args*/) {
  Session& session = ctx.session;
  const auto transaction = std::move(session.transaction);
  if (!transaction) fail("ERR EXEC without MULTI");
  const bool overtaken = ctx.engine.watches().any_changed(session);
  ctx.engine.watches().clear(session);
  if (transaction->refused) fail("EXECABORT Transaction discarded because of previous errors.");
  if (overtaken) return ctx.reply.null_array();

  ctx.reply.array(transaction->queued.size());
  for (const auto& queued : transaction->queued) {
    Context call = queued_call(ctx, queued);
    ctx.engine.executor.call(call, queued.command->flags);
  }
}

// EXEC is refused, or postponed, if any of its commands would be.
CommandFlags exec_flags(const Context& ctx) {
  CommandFlags flags = ctx.command.flags;
  if (!ctx.session.transaction) return flags;
  for (const auto& queued : ctx.session.transaction->queued) {
    const CommandFlags own = effective_flags(queued_call(ctx, queued));
    flags |= own & (kWrite | kDenyOom | kMayReplicate);
    flags &= own | ~(kLoading | kStale);
  }
  return flags;
}

void watch(Context& ctx, Args args) {
  if (ctx.session.transaction) fail("ERR WATCH inside MULTI is not allowed");
  for (const auto key : args.rest()) ctx.engine.watches().add(ctx.session, key);
  ctx.reply.ok();
}

void unwatch(Context& ctx, Args /*args*/) {
  ctx.engine.watches().clear(ctx.session);
  ctx.reply.ok();
}

constexpr CommandFlags kTransactionFlags = kNoScript | kLoading | kStale | kFast | kAllowBusy;

constexpr Command kTransactionCommands[] = {
    {.name = "multi",
     .arity = 1,
     .flags = kTransactionFlags | kNotQueued,
     .run = multi,
     .summary = "Begin to queue commands for EXEC."},
    {.name = "exec",
     .arity = 1,
     .flags = kNoScript | kLoading | kStale | kSkipSlowlog | kNotQueued,
     .run = exec,
     .summary = "Run the queued commands, with nothing in between.",
     .flags_for = exec_flags},
    {.name = "discard",
     .arity = 1,
     .flags = kTransactionFlags | kNotQueued,
     .run = discard,
     .summary = "Drop the queued commands."},
    {.name = "watch",
     .arity = -2,
     .flags = kTransactionFlags | kNotQueued,
     .keys = {keys_from(1, kInspects)},
     .run = watch,
     .syntax = "key [key ...]",
     .summary = "Call off the next EXEC if one of these keys changes."},
    {.name = "unwatch", .arity = 1, .flags = kTransactionFlags, .run = unwatch, .summary = "Stop watching keys."},
};

}  // namespace

void add_transaction_commands(CommandTable& table) { table.add(Group::kTransactions, kTransactionCommands); }

}  // namespace perigee
