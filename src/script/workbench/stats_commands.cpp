#include <fmt/core.h>

#include <cmath>

#include "engine/engine.h"
#include "script/workbench/commands.h"
#include "script/workbench/programs.h"
#include "script/workbench/source_lines.h"

namespace perigee::script {
namespace {

std::vector<StoredProgram> chosen_programs(const Context& ctx, Args args) {
  if (args.remaining() > 1) ctx.fail_arity();
  return args.done() ? stored_programs(ctx.owner<Scripting>()) : programs_called(ctx.owner<Scripting>(), args.next());
}

int64_t whole_us(const Context& ctx, Stopwatch::Ticks ticks) { return std::llround(ctx.engine.stopwatch.to_us(ticks)); }

std::optional<int64_t> running_ms(const Context& ctx, const Program& program) {
  const Supervisor* const running = ctx.owner<Scripting>().running();
  if (running == nullptr || &running->task()->program != &program) return std::nullopt;
  return running->elapsed_ms();
}

std::string_view kind_of(const Program& program) {
  return program.kind == Program::Kind::kScript ? "script" : "function";
}

std::string summary_line(const Context& ctx, const Program& program) {
  const ProgramStats& stats = program.stats;
  std::string line = fmt::format("{}={} name={} calls={} errors={} rollbacks={} total_us={} worst_us={}",
                                 kind_of(program), program.id, quote(program.name), stats.calls, stats.errors,
                                 stats.rollbacks, whole_us(ctx, stats.total_ticks), whole_us(ctx, stats.worst_ticks));
  if (const auto elapsed = running_ms(ctx, program)) line += concat(" running_ms=", *elapsed);
  if (stats.errors != 0) line += concat(" last_error=", quote(stats.last_error));
  return line;
}

void reply_with_stats(const Context& ctx, const Program& program) {
  Reply& reply = ctx.reply;
  const ProgramStats& stats = program.stats;
  reply.map(11);
  reply.field("name", program.name);
  reply.field("kind", kind_of(program));
  reply.field("id", program.id);
  reply.field("calls", static_cast<int64_t>(stats.calls));
  reply.field("errors", static_cast<int64_t>(stats.errors));
  reply.field("rollbacks", static_cast<int64_t>(stats.rollbacks));
  reply.field("total_us", whole_us(ctx, stats.total_ticks));
  reply.field("worst_us", whole_us(ctx, stats.worst_ticks));
  reply.bulk("running_ms");
  const auto elapsed = running_ms(ctx, program);
  elapsed ? reply.integer(*elapsed) : reply.null();
  reply.bulk("last_error");
  stats.errors != 0 ? reply.bulk(stats.last_error) : reply.null();
  reply.bulk("last_traceback");
  reply.bulks(source_lines(stats.last_traceback));
}

}  // namespace

void script_list(Context& ctx, Args args) {
  const auto programs = chosen_programs(ctx, args);
  ctx.reply.array(programs.size());
  for (const StoredProgram& stored : programs) ctx.reply.status(summary_line(ctx, *stored.program));
}

void script_stats(Context& ctx, Args args) {
  const auto programs = chosen_programs(ctx, args);
  ctx.reply.array(programs.size());
  for (const StoredProgram& stored : programs) reply_with_stats(ctx, *stored.program);
}

}  // namespace perigee::script
