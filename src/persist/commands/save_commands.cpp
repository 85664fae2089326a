#include "persist/commands/commands.h"
#include "persist/persistence.h"

namespace perigee {
namespace {

constexpr std::string_view kSaveInProgress = "ERR Background save already in progress";

// A folder that may not be written is the caller's mistake, rather than a failure of the disk.
Persistence& claim_disk(const Context& ctx) {
  auto& persistence = ctx.owner<Persistence>();
  if (const auto refusal = BackgroundJob::attempt([&] { persistence.folder().claim(); })) fail("ERR ", *refusal);
  return persistence;
}

void save_now(Context& ctx, Args /*args*/) {
  Saver& saver = claim_disk(ctx).saver();
  if (saver.is_running()) fail(kSaveInProgress);
  if (const auto failure = BackgroundJob::attempt([&] { saver.run_in_foreground(); })) fail("ERR ", *failure);
  ctx.reply.ok();
}

void bgsave(Context& ctx, Args args) {
  const bool may_wait = args.accept("SCHEDULE") || ctx.origin != Origin::kClient;
  args.expect_done();
  Persistence& persistence = claim_disk(ctx);
  Saver& saver = persistence.saver();
  if (saver.is_running()) fail(kSaveInProgress);
  if (!persistence.job().is_running() && ctx.origin == Origin::kClient) {
    saver.start();
    return ctx.reply.status("Background saving started");
  }
  if (!may_wait) {
    fail(
        "ERR Another child process is active (AOF?): can't BGSAVE right now. Use BGSAVE SCHEDULE in order to "
        "schedule a BGSAVE whenever possible.");
  }
  saver.schedule();
  ctx.reply.status("Background saving scheduled");
}

void bgrewriteaof(Context& ctx, Args /*args*/) {
  Persistence& persistence = claim_disk(ctx);
  LogRewriter& rewriter = persistence.rewriter();
  if (rewriter.is_running()) fail("ERR Background append only file rewriting already in progress");
  if (persistence.job().is_running() || ctx.origin != Origin::kClient) {
    rewriter.schedule();
    return ctx.reply.status("Background append only file rewriting scheduled");
  }
  rewriter.start();
  if (!rewriter.is_running() && rewriter.last_outcome()) {
    fail("ERR Can't execute an AOF background rewriting. Please check the server logs for more information.");
  }
  ctx.reply.status("Background append only file rewriting started");
}

void lastsave(Context& ctx, Args /*args*/) { ctx.reply.integer(ctx.owner<Persistence>().saver().last_save_seconds()); }

constexpr Command kSaveCommands[] = {
    {.name = "save",
     .arity = 1,
     .flags = kAdmin | kNoScript | kNoMulti,
     .run = save_now,
     .summary = "Write the snapshot, while every client waits."},
    {.name = "bgsave",
     .arity = -1,
     .flags = kAdmin | kNoScript,
     .run = bgsave,
     .syntax = "[SCHEDULE]",
     .summary = "Write the snapshot in the background."},
    {.name = "bgrewriteaof",
     .arity = 1,
     .flags = kAdmin | kNoScript,
     .run = bgrewriteaof,
     .summary = "Compact the log in the background."},
    {.name = "lastsave",
     .arity = 1,
     .flags = kLoading | kStale | kFast | kDangerous,
     .run = lastsave,
     .summary = "Get the Unix time of the last snapshot, or of start-up."},
};

}  // namespace

void add_save_commands(CommandTable& table, Persistence& owner) { table.add(Group::kServer, kSaveCommands, &owner); }

}  // namespace perigee
