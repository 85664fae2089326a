// SLOWLOG and LATENCY.

#include <algorithm>
#include <bit>
#include <cmath>

#include "commands/server/server_commands.h"
#include "engine/metrics.h"
#include "engine/slow_log.h"

namespace perigee {
namespace {

void slowlog_get(Context& ctx, Args args) {
  if (args.remaining() > 1) fail_subcommand_syntax(ctx);
  const auto& items = ctx.engine.slow_log().items;
  const int64_t wanted =
      args.done() ? 10 : args.next_integer_in(-1, INT64_MAX, "ERR count should be greater than or equal to -1");
  const size_t count = wanted < 0 ? items.size() : std::min(items.size(), static_cast<size_t>(wanted));
  ctx.reply.array(count);
  for (size_t i = 0; i < count; ++i) {
    const SlowLog::Item& item = items[i];
    ctx.reply.array(6);
    for (const int64_t number : {item.id, item.unix_seconds, item.duration_us}) ctx.reply.integer(number);
    ctx.reply.bulks(item.words);
    ctx.reply.bulk(item.address);
    ctx.reply.bulk(item.client_name);
  }
}

void slowlog_len(Context& ctx, Args /*args*/) {
  ctx.reply.integer(static_cast<int64_t>(ctx.engine.slow_log().items.size()));
}

void slowlog_reset(Context& ctx, Args /*args*/) {
  ctx.engine.slow_log().items.clear();
  ctx.reply.ok();
}

void latency_latest(Context& ctx, Args /*args*/) {
  const auto& events = ctx.engine.slow_log().spikes;
  ctx.reply.array(events.size());
  for (const auto& [event, history] : events) {
    ctx.reply.array(4);
    ctx.reply.bulk(event);
    const SlowLog::Spike& last = history.recent.back();
    for (const int64_t number : {last.unix_seconds, last.duration_ms, history.worst_ms}) ctx.reply.integer(number);
  }
}

void latency_history(Context& ctx, Args args) {
  const auto& events = ctx.engine.slow_log().spikes;
  const auto found = events.find(args.next());
  if (found == events.end()) return ctx.reply.array(0);
  ctx.reply.array(found->second.recent.size());
  for (const SlowLog::Spike& spike : found->second.recent) {
    ctx.reply.array(2);
    ctx.reply.integer(spike.unix_seconds);
    ctx.reply.integer(spike.duration_ms);
  }
}

void latency_reset(Context& ctx, Args args) {
  auto& events = ctx.engine.slow_log().spikes;
  const size_t before = events.size();
  if (args.done()) events.clear();
  for (const auto event : args.rest()) events.erase(std::string(event));
  ctx.reply.integer(static_cast<int64_t>(before - events.size()));
}

std::string describe_spikes(std::string_view event, const SlowLog::SpikeHistory& history) {
  const auto [low, high] = std::minmax_element(history.recent.begin(), history.recent.end(),
                                               [](auto a, auto b) { return a.duration_ms < b.duration_ms; });
  return concat(event, " - high ", high->duration_ms, " ms, low ", low->duration_ms, " ms (all time high ",
                history.worst_ms, " ms)\n");
}

// A bar for each spike, oldest first.
void latency_graph(Context& ctx, Args args) {
  constexpr int64_t kWidestBar = 60;
  const auto& events = ctx.engine.slow_log().spikes;
  const auto found = events.find(args.peek());
  if (found == events.end()) fail("ERR No samples available for event '", args.peek(), "'");
  const SlowLog::SpikeHistory& history = found->second;
  std::string text = describe_spikes(found->first, history);
  for (const SlowLog::Spike& spike : history.recent) {
    const auto width = static_cast<size_t>(1 + spike.duration_ms * (kWidestBar - 1) / history.worst_ms);
    text += concat(std::string(width, '#'), " ", spike.duration_ms, " ms, ",
                   system_time_us() / 1'000'000 - spike.unix_seconds, " s ago\n");
  }
  ctx.reply.text(text);
}

void latency_doctor(Context& ctx, Args /*args*/) {
  const SlowLog& log = ctx.engine.slow_log();
  if (log.spikes.empty()) {
    return ctx.reply.text(log.spike_threshold_ms == 0
                              ? "Latency monitoring is off. Set latency-monitor-threshold to turn it on.\n"
                              : concat("Nothing has taken ", log.spike_threshold_ms, " ms or more.\n"));
  }
  std::string text;
  for (const auto& [event, history] : log.spikes) text += describe_spikes(event, history);
  if (log.spikes.contains("command")) text += "SLOWLOG GET shows which commands were slow.\n";
  if (log.spikes.contains("fast-command"))
    text += "Even quick commands were held up: check whether the machine is swapping or short of processors.\n";
  ctx.reply.text(text);
}

// How many calls took at most each power of two, in microseconds.
void reply_latency_histogram(Context& ctx, const CommandEntry& command) {
  std::map<int64_t, int64_t> calls_within;
  int64_t calls = 0;
  command.stats.histogram->for_each([&](Stopwatch::Ticks bound, uint64_t count) {
    const auto us = static_cast<uint64_t>(std::ceil(ctx.engine.stopwatch.to_us(bound)));
    calls_within[static_cast<int64_t>(std::bit_ceil(us))] = calls += static_cast<int64_t>(count);
  });
  ctx.reply.bulk(command.name);
  ctx.reply.map(2);
  ctx.reply.field("calls", calls);
  ctx.reply.bulk("histogram_usec");
  ctx.reply.map(calls_within.size());
  for (const auto& [us, count] : calls_within) {
    ctx.reply.integer(us);
    ctx.reply.integer(count);
  }
}

void latency_histogram(Context& ctx, Args args) {
  const CommandTable& table = ctx.engine.commands;
  std::vector<const CommandEntry*> commands;
  if (args.done()) {
    for (const CommandEntry& command : table.all()) commands.push_back(&command);
  }
  for (const auto name : args.rest()) {
    const CommandEntry* const command = table.find_full(name);
    if (command == nullptr) continue;
    commands.push_back(command);
    commands.insert(commands.end(), command->subcommands.begin(), command->subcommands.end());
  }
  const bool reported = ctx.engine.metrics().reports_latency;
  std::erase_if(commands, [&](const CommandEntry* command) { return !reported || command->stats.calls == 0; });
  ctx.reply.map(commands.size());
  for (const CommandEntry* command : commands) reply_latency_histogram(ctx, *command);
}

constexpr Command kLatencyCommands[] = {
    {.name = "slowlog", .arity = -2, .summary = "Inspect the commands that took long."},
    {.name = "slowlog|get",
     .arity = -2,
     .flags = kAdmin | kAnyTime,
     .run = slowlog_get,
     .syntax = "[count]",
     .summary = "List slow commands, newest first."},
    {.name = "slowlog|len",
     .arity = 2,
     .flags = kAdmin | kAnyTime,
     .run = slowlog_len,
     .summary = "Count the slow commands that are kept."},
    {.name = "slowlog|reset",
     .arity = 2,
     .flags = kAdmin | kAnyTime,
     .run = slowlog_reset,
     .summary = "Forget the slow commands."},
    {.name = "latency", .arity = -2, .summary = "Inspect delays."},
    {.name = "latency|latest",
     .arity = 2,
     .flags = kOperatorOnly,
     .run = latency_latest,
     .summary = "Get the last and the worst delay of each kind."},
    {.name = "latency|history",
     .arity = 3,
     .flags = kOperatorOnly,
     .run = latency_history,
     .syntax = "event",
     .summary = "List the recent delays of one kind."},
    {.name = "latency|graph",
     .arity = 3,
     .flags = kOperatorOnly,
     .run = latency_graph,
     .syntax = "event",
     .summary = "Draw the recent delays of one kind."},
    {.name = "latency|doctor",
     .arity = 2,
     .flags = kOperatorOnly,
     .run = latency_doctor,
     .summary = "Sum up the delays in words."},
    {.name = "latency|reset",
     .arity = -2,
     .flags = kOperatorOnly,
     .run = latency_reset,
     .syntax = "[event [event ...]]",
     .summary = "Forget delays."},
    {.name = "latency|histogram",
     .arity = -2,
     .flags = kOperatorOnly,
     .run = latency_histogram,
     .syntax = "[command [command ...]]",
     .summary = "Get the spread of commands' times."},
};

}  // namespace

void add_latency_commands(CommandTable& table) { table.add(Group::kServer, kLatencyCommands); }

}  // namespace perigee
