#include <fmt/core.h>

#include "engine/engine.h"
#include "script/workbench/commands.h"
#include "script/workbench/profile.h"
#include "script/workbench/programs.h"
#include "script/workbench/source_lines.h"

namespace perigee::script {
namespace {

struct ProfiledLine {
  int64_t number;
  int64_t hits;
  double us;
  std::string_view source;
};

struct ProfileReport {
  int64_t calls = 0;
  double total_us = 0;
  std::vector<ProfiledLine> lines;  // those that ran
};

ProfileReport make_profile_report(const Stopwatch& stopwatch, const StoredProgram& stored) {
  constexpr size_t kLongestLine = 200;
  const Profile& profile = *stored.program->profile;
  const std::vector<std::string_view> source = source_lines(stored.source);
  ProfileReport report{static_cast<int64_t>(profile.calls())};
  for (size_t number = 0; number < profile.lines().size(); ++number) {
    const auto [hits, ticks] = profile.lines()[number];
    report.total_us += stopwatch.to_us(ticks);
    if (number == 0 || hits == 0) continue;
    report.lines.push_back({static_cast<int64_t>(number), static_cast<int64_t>(hits), stopwatch.to_us(ticks),
                            source[number - 1].substr(0, kLongestLine)});
  }
  return report;
}

void reply_with_profile(Reply& reply, const ProfileReport& report) {
  reply.map(3);
  reply.field("calls", report.calls);
  reply.field("time_ns", static_cast<int64_t>(report.total_us * 1000));
  reply.bulk("lines");
  reply.array(report.lines.size());
  for (const ProfiledLine& line : report.lines) {
    reply.map(4);
    reply.field("line", line.number);
    reply.field("hits", line.hits);
    reply.field("time_ns", static_cast<int64_t>(line.us * 1000));
    reply.field("source", line.source);
  }
}

void reply_with_profile_text(Reply& reply, const ProfileReport& report) {
  reply.array(report.lines.size() + 2);
  reply.status(fmt::format("{} calls in {:.0f} us", report.calls, report.total_us));
  reply.status(fmt::format("{:>6} {:>10} {:>10} {:>5}", "share", "us", "hits", "line"));
  for (const ProfiledLine& line : report.lines) {
    reply.status(fmt::format("{:>5.1f}% {:>10.0f} {:>10} {:>5}  {}", 100 * line.us / report.total_us, line.us,
                             line.hits, line.number, printable(line.source)));
  }
}

}  // namespace

void script_profile(Context& ctx, Args args) {
  const bool starts = args.accept("start");
  const bool stops = !starts && args.accept("stop");
  if (!starts && !stops && !args.accept("report")) fail("ERR Use SCRIPT PROFILE START, REPORT or STOP, and a name");
  const std::vector<StoredProgram> found = programs_called(ctx.owner<Scripting>(), args.next());
  const bool as_text = !starts && args.accept("text");
  args.expect_done();
  if (found.size() > 1)
    fail("ERR ", found.size(), " scripts or functions have that name. Give a digest from SCRIPT LIST");

  Program& program = *found.front().program;
  if (starts) {
    program.profile = std::make_shared<Profile>(source_lines(found.front().source).size());
    program.observer = program.profile.get();
    return ctx.reply.ok();
  }
  if (!program.profile) fail("ERR It has no profile. Begin one with SCRIPT PROFILE START");
  if (stops) program.observer = nullptr;
  const ProfileReport report = make_profile_report(ctx.engine.stopwatch, found.front());
  as_text ? reply_with_profile_text(ctx.reply, report) : reply_with_profile(ctx.reply, report);
}

}  // namespace perigee::script
