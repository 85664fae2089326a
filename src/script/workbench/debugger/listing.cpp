#include "script/workbench/debugger/listing.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "script/workbench/source_lines.h"

namespace perigee::script {

Listing::Listing(Console& console, std::string_view source) : console_(console), lines_(source_lines(source)) {}

void Listing::show(int64_t line, int64_t context) const {
  const int64_t last = std::min(line + context, static_cast<int64_t>(lines_.size()));
  for (int64_t number = std::max<int64_t>(line - context, 1); number <= last; ++number) {
    console_.say(fmt::format("{}{}{:<3} {}", number == current ? "->" : "  ", has_breakpoint(number) ? '#' : ' ',
                             number, lines_[static_cast<size_t>(number) - 1]));
  }
}

void Listing::list(Argv arguments) const {
  constexpr int64_t kUsualContext = 5;
  const auto number_at = [&](size_t index, int64_t usual) {
    return index < arguments.size() ? std::clamp<int64_t>(parse_integer(arguments[index]).value_or(0), 0, INT32_MAX)
                                    : usual;
  };
  const int64_t line = number_at(0, 0);
  show(line != 0 ? line : current, number_at(1, kUsualContext));
}

void Listing::show_breakpoints() const {
  if (breakpoints_.empty()) return console_.say("No breakpoints set. Use 'b <line>' to add one.");
  console_.say(concat(breakpoints_.size(), " breakpoints set:"));
  for (const int64_t line : breakpoints_) show(line);
}

void Listing::change_breakpoints(Argv arguments) {
  if (arguments.empty()) show_breakpoints();
  for (const std::string_view word : arguments) {
    const std::optional<int64_t> line = parse_integer(word);
    if (!line || *line == INT64_MIN) {
      console_.say(concat("Invalid argument:'", word, "'"));
    } else if (*line == 0) {
      breakpoints_.clear();
      console_.say("All breakpoints removed.");
    } else if (*line < 0) {
      console_.say(breakpoints_.erase(-*line) != 0 ? "Breakpoint removed." : "No breakpoint in the specified line.");
    } else if (std::cmp_greater(*line, lines_.size())) {
      console_.say("Wrong line number.");
    } else {
      breakpoints_.insert(*line);
      show(*line, 1);
    }
  }
}

}  // namespace perigee::script
