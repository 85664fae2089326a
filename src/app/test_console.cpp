#include "app/test_console.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "base/text.h"

namespace perigee {
namespace {

using enum script::TestResult::Outcome;

void print_now(const std::string& text) {
  std::fputs(text.c_str(), stdout);
  std::fflush(stdout);
}

bool terminal_takes_colour() {
  const auto variable = [](const char* name) {
    return std::string_view(std::getenv(name) != nullptr ? std::getenv(name) : "");
  };
  return ::isatty(STDOUT_FILENO) == 1 && variable("NO_COLOR").empty() && variable("TERM") != "dumb";
}

// For a name or a path, which must not pass for lines of the report.
std::string on_one_line(std::string_view bytes) {
  std::string text;
  for (const char c : as_report_text(bytes)) text += c == '\n' ? "\\n" : std::string(1, c);
  return text;
}

std::string as_block(std::string_view bytes, std::string_view indent) {
  if (bytes.ends_with('\n')) bytes.remove_suffix(1);
  std::string block;
  for (const std::string_view line : split(bytes, '\n')) block += concat(indent, as_report_text(line), "\n");
  return block;
}

std::string tally_text(const TestTally& tally) {
  return concat(tally.passed, " passed", tally.failed != 0 ? concat(", ", tally.failed, " failed") : "",
                tally.skipped != 0 ? concat(", ", tally.skipped, " skipped") : "");
}

// "4, 9-12". A range runs across lines that have no code.
std::string missed_ranges(const script::LineHits& hits) {
  std::string ranges;
  for (auto line = hits.begin(); line != hits.end();) {
    const auto [first, count] = *line++;
    if (count != 0) continue;
    int last = first;
    for (; line != hits.end() && line->second == 0; ++line) last = line->first;
    ranges += concat(ranges.empty() ? "" : ", ", first, last != first ? concat("-", last) : "");
  }
  return ranges;
}

// Rounded down, so that 100% means all.
std::string coverage_line(size_t run, size_t all, std::string_view what) {
  return fmt::format("{:>3}% {:>9} lines  {}\n", run * 100 / all, concat(run, "/", all), what);
}

}  // namespace

TestConsole::TestConsole(bool is_verbose) : is_verbose_(is_verbose), has_colour_(terminal_takes_colour()) {}

std::string TestConsole::label(script::TestResult::Outcome outcome) const {
  const auto [word, colour] = outcome == kPassed   ? std::pair("ok  ", 32)
                              : outcome == kFailed ? std::pair("FAIL", 31)
                                                   : std::pair("skip", 33);
  return has_colour_ ? concat("\x1b[", colour, "m", word, "\x1b[0m ") : concat(word, " ");
}

void TestConsole::show_test(const script::TestResult& test) const {
  if (!is_verbose_ && test.outcome != kFailed) return;
  std::string text = concat(label(test.outcome), on_one_line(test.name), "\n");
  if (test.outcome == kFailed) text += as_block(test.failure, "  ");
  if (!test.output.empty()) text += "  printed:\n" + as_block(test.output, "    ");
  print_now(test.outcome == kFailed ? text + "\n" : text);
}

void TestConsole::show_file(const FileResults& file) const {
  const auto outcome = file.tally.failed != 0 ? kFailed : file.tally.passed != 0 ? kPassed : kSkipped;
  print_now(concat(label(outcome), on_one_line(file.path), ": ", tally_text(file.tally), is_verbose_ ? "\n\n" : "\n"));
}

void TestConsole::show_coverage(const Coverage& coverage) const {
  std::string text = is_verbose_ ? "" : "\n";
  size_t all_run = 0;
  size_t all = 0;
  for (const auto& [path, hits] : coverage) {
    const std::string missed = missed_ranges(hits);
    text +=
        coverage_line(lines_run(hits), hits.size(), on_one_line(path) + (missed.empty() ? "" : ", missed " + missed));
    all_run += lines_run(hits);
    all += hits.size();
  }
  if (coverage.size() > 1) text += coverage_line(all_run, all, "in all");
  print_now(text + (coverage.empty() ? "No script was loaded from a file, so there is no coverage.\n\n" : "\n"));
}

void TestConsole::show_total(const TestTally& total, int64_t took_us) const {
  print_now(concat(tally_text(total), " in ", took_us / 1000, " ms\n"));
}

}  // namespace perigee
