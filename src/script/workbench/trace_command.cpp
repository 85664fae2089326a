#include <fmt/core.h>

#include "engine/admission.h"
#include "engine/engine.h"
#include "engine/session.h"
#include "resp/response_parser.h"
#include "script/workbench/call_recorder.h"
#include "script/workbench/commands.h"
#include "script/workbench/isolation.h"
#include "script/workbench/source_lines.h"

namespace perigee::script {
namespace {

constexpr size_t kMostTracedCalls = 10'000;
constexpr size_t kTracedBytesOfCall = 2048;

class Trace final : public CallRecorder {
 public:
  Trace() : CallRecorder(kTracedBytesOfCall) {}

  std::vector<Call> calls;
  int64_t omitted_calls = 0;
  std::string result;  // in the caller's protocol
  ProgramStats stats;

  void after_call(lua_State* lua, Argv argv) override {
    calls.size() < kMostTracedCalls ? CallRecorder::after_call(lua, argv) : void(++omitted_calls);
  }

 private:
  void record(Call call) override { calls.push_back(std::move(call)); }
};

// The call that is to be traced, if its caller could make it.
Context admit_traced_call(Context& ctx, Argv argv) {
  CommandEntry* const command = ctx.engine.commands.find(argv[0]);
  if (command == nullptr || !command->is(kRunsScript)) {
    fail("ERR SCRIPT TRACE must be followed by a whole EVAL, EVALSHA or FCALL command");
  }
  if (!command->accepts(argv.size())) fail(errors::wrong_arity(command->name));
  Context call{ctx.engine, ctx.session, ctx.db, ctx.reply, *command, argv, ctx.origin};
  if (const auto error = refusal(call, effective_flags(call))) fail(*error);
  return call;
}

void run_traced_call(Context& call, Scripting& owner, Trace& trace) {
  const std::string_view subject = call.argv[1];
  Invocation invocation = read_invocation(Args(call.argv.subspan(2)), errors::kNotInteger);
  invocation.is_dry_run = true;
  const ScopedValue touches(call.store().touches_keys, false);
  Isolation isolation(call.engine, owner);
  if (call.command.name.starts_with("fcall")) {
    const LibrarySet::Entry* const stored = owner.functions.find(subject);
    if (stored != nullptr) isolation.functions.load(stored->library->source, false, call);
    const LibrarySet::Entry* const copy = isolation.functions.find(subject);
    if (copy == nullptr) fail("ERR Function not found");
    copy->function->observer = &trace;
    isolation.functions.run(*copy, invocation, call);
    trace.stats = copy->function->stats;
    return;
  }
  const bool by_digest = call.command.name.starts_with("evalsha");
  const Script* const stored = by_digest ? owner.scripts.find_by_digest(subject) : nullptr;
  if (by_digest && stored == nullptr) fail(kNoSuchScript);
  Script& copy = isolation.scripts.add(by_digest ? std::string_view(stored->source) : subject, false, &call);
  copy.observer = &trace;
  isolation.scripts.run(copy, invocation, call);
  trace.stats = copy.stats;
}

void write_recorded_reply(Reply& reply, const Response& recorded) {
  using enum Response::Type;
  switch (recorded.type) {
    case kNull: return reply.null();
    case kStatus: return reply.status(recorded.text);
    case kError: return reply.error(recorded.text);
    case kInteger: return reply.integer(recorded.integer);
    case kString: return reply.bulk(recorded.text);
    case kBoolean: return reply.boolean(recorded.integer != 0);
    case kDouble: return reply.real(to_double(recorded.text));
    case kMap: reply.map(recorded.elements.size() / 2); break;
    case kSet: reply.set(recorded.elements.size()); break;
    default: reply.array(recorded.elements.size());
  }
  for (const Response& element : recorded.elements) write_recorded_reply(reply, element);
}

void reply_with_trace(const Context& ctx, const Trace& trace) {
  RespWriter& reply = ctx.session.reply;
  const auto time_field = [&](Stopwatch::Ticks ticks) {
    reply.field("time_ns", static_cast<int64_t>(ctx.engine.stopwatch.to_us(ticks) * 1000));
  };
  reply.map(5);
  reply.bulk("calls");
  reply.array(trace.calls.size());
  for (const Call& call : trace.calls) {
    reply.map(4);
    reply.field("line", call.line);
    reply.bulk("command");
    reply.bulks(call.words);
    reply.bulk("reply");
    write_recorded_reply(reply, call.reply);
    time_field(call.ticks);
  }
  reply.field("omitted_calls", trace.omitted_calls);
  reply.bulk("result");
  reply.buffer().append(trace.result);
  reply.bulk("traceback");
  reply.bulks(source_lines(trace.stats.last_traceback));
  time_field(trace.stats.total_ticks);
}

std::string traced_result_text(std::string_view encoded) {
  try {
    if (encoded.size() <= kMostTracedCalls) return printable(take_response(encoded).value_or(Response()).to_string());
  } catch (const std::runtime_error&) {
    // It is nested more deeply than the parser goes.
  }
  return "(too large to show as text)";
}

void reply_with_trace_text(const Context& ctx, const Trace& trace) {
  std::vector<std::string> lines;
  const auto add = [&](std::string_view place, Stopwatch::Ticks ticks, std::string_view text) {
    lines.push_back(fmt::format("{:<9}{:>8.1f} us  {}", place, ctx.engine.stopwatch.to_us(ticks), text));
  };
  for (const Call& call : trace.calls) add(concat("line ", call.line), call.ticks, call.to_string());
  if (trace.omitted_calls != 0) lines.push_back(concat("... (", trace.omitted_calls, " more calls)"));
  add("result", trace.stats.total_ticks, traced_result_text(trace.result));
  for (const auto frame : source_lines(trace.stats.last_traceback)) lines.push_back("  " + printable(frame));
  ctx.reply.array(lines.size());
  for (const std::string& line : lines) ctx.reply.status(line);
}

}  // namespace

void script_trace(Context& ctx, Args args) {
  const bool as_text = args.accept("text");
  Context call = admit_traced_call(ctx, args.rest());
  RespWriter& reply = ctx.session.reply;
  const Reply::Mark start = reply.mark();
  Trace trace;
  run_traced_call(call, ctx.owner<Scripting>(), trace);
  trace.result = reply.buffer().view().substr(start);
  reply.rewind(start);
  as_text ? reply_with_trace_text(ctx, trace) : reply_with_trace(ctx, trace);
}

}  // namespace perigee::script
