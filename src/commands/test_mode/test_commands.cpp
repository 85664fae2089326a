#include "commands/test_mode/test_mode.h"

namespace perigee {
namespace {

// The year 9999 ends here. A bound keeps the arithmetic in microseconds from overflowing.
constexpr int64_t kLatestTestTimeMs = 253'402'300'799'999;

// Every clock command replies with the time that the clock then shows.
void move_clock_to(Context& ctx, int64_t unix_us) {
  ctx.owner<TestMode>().set_clock_us(unix_us);
  ctx.reply.integer(ctx.now_ms());
}

int64_t next_milliseconds_as_us(Args& args, int64_t most) { return args.next_integer_in(0, most) * 1000; }

void test_freeze(Context& ctx, Args args) {
  const int64_t time_us = args.done() ? ctx.now_ms() * 1000 : next_milliseconds_as_us(args, kLatestTestTimeMs);
  args.expect_done();
  ctx.engine.clock.freeze();
  move_clock_to(ctx, time_us);
}

void test_settime(Context& ctx, Args args) { move_clock_to(ctx, next_milliseconds_as_us(args, kLatestTestTimeMs)); }

void test_advance(Context& ctx, Args args) {
  move_clock_to(ctx, ctx.engine.clock.now_us() + next_milliseconds_as_us(args, kLatestTestTimeMs - ctx.now_ms()));
}

void test_release(Context& ctx, Args /*args*/) {
  ctx.engine.clock.release();
  move_clock_to(ctx, ctx.engine.clock.now_us());
}

void test_seed(Context& ctx, Args args) {
  ctx.owner<TestMode>().seed(static_cast<uint64_t>(args.next_integer()));
  ctx.reply.ok();
}

void test_save(Context& ctx, Args args) {
  ctx.owner<TestMode>().save(args.next());
  ctx.reply.ok();
}

void test_restore(Context& ctx, Args args) {
  if (!ctx.owner<TestMode>().restore(args.peek())) fail("ERR nothing was saved as ", quote(args.next()));
  ctx.reply.ok();
}

void test_inject(Context& ctx, Args args) {
  const CommandEntry* const command = ctx.engine.commands.find_full(args.peek());
  if (command == nullptr || command->owner == ctx.command.owner)
    fail("ERR no command ", quote(args.next()), " can be made to fail");
  args.next();
  TestMode::Fault fault{args.next_non_negative()};
  if (!args.done()) fault.error = args.next();
  ctx.owner<TestMode>().inject(*command, std::move(fault));
  ctx.reply.ok();
}

void test_reset(Context& ctx, Args /*args*/) {
  for (int i = 0; i < ctx.store().database_count(); ++i) ctx.store().flush(ctx.store().database(i));
  ctx.propagate({"FLUSHALL"});
  ctx.engine.clock = Clock();
  ctx.owner<TestMode>().clear_faults();
  ctx.engine.host.request_turn();
  ctx.reply.ok();
}

constexpr CommandFlags kTestFlags = kAdmin | kNoScript | kNoMulti | kStale;

constexpr Command kTestCommands[] = {
    {.name = "test", .arity = -2, .summary = "Control the server for a test."},
    {.name = "test|freeze",
     .arity = -2,
     .flags = kTestFlags,
     .run = test_freeze,
     .syntax = "[unix-milliseconds]",
     .summary = "Stop the clock, now or at this time."},
    {.name = "test|settime",
     .arity = 3,
     .flags = kTestFlags,
     .run = test_settime,
     .syntax = "unix-milliseconds",
     .summary = "Set the clock, frozen or not."},
    {.name = "test|advance",
     .arity = 3,
     .flags = kTestFlags,
     .run = test_advance,
     .syntax = "milliseconds",
     .summary = "Move the clock forward."},
    {.name = "test|release",
     .arity = 2,
     .flags = kTestFlags,
     .run = test_release,
     .summary = "Let the clock run on from the time that it shows."},
    {.name = "test|seed",
     .arity = 3,
     .flags = kTestFlags,
     .run = test_seed,
     .syntax = "integer",
     .summary = "Make random replies and the order of keys repeat."},
    {.name = "test|save",
     .arity = 3,
     .flags = kTestFlags,
     .run = test_save,
     .syntax = "name",
     .summary = "Remember the data, functions, scripts, clock and seed."},
    {.name = "test|restore",
     .arity = 3,
     .flags = kTestFlags,
     .run = test_restore,
     .syntax = "name",
     .summary = "Go back to what TEST SAVE remembered."},
    {.name = "test|fail",
     .arity = 5,
     .flags = kTestFlags,
     .run = test_inject,
     .syntax = "command count error",
     .summary = "Give the next calls of a command this error."},
    {.name = "test|drop",
     .arity = 4,
     .flags = kTestFlags,
     .run = test_inject,
     .syntax = "command count",
     .summary = "Close the connections that make the next calls of a command."},
    {.name = "test|reset",
     .arity = 2,
     .flags = kTestFlags,
     .run = test_reset,
     .summary = "Delete all keys, clear faults and go back to the real time."},
};

}  // namespace

void add_test_commands(CommandTable& table, TestMode& owner) { table.add(Group::kServer, kTestCommands, &owner); }

}  // namespace perigee
