#pragma once

#include <set>
#include <string_view>
#include <vector>

#include "resp/argv.h"
#include "script/workbench/debugger/console.h"

namespace perigee::script {

// The source that is being debugged, with its breakpoints and the line at which it is paused.
class Listing {
 public:
  Listing(Console& console, std::string_view source);

  int64_t current = 0;
  bool has_breakpoint(int64_t line) const { return breakpoints_.contains(line); }

  // Shows a line, and `context` lines on each side.
  void show(int64_t line, int64_t context = 0) const;
  // The debugger's commands of these names.
  void list(Argv arguments) const;
  void whole() const { show(0, static_cast<int64_t>(lines_.size())); }
  void change_breakpoints(Argv arguments);

 private:
  void show_breakpoints() const;

  Console& console_;
  std::vector<std::string_view> lines_;
  std::set<int64_t> breakpoints_;
};

}  // namespace perigee::script
