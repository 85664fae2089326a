#include "script/workbench/testing/failure.h"

#include "base/text.h"
#include "script/workbench/debugger/inspection.h"
#include "script/workbench/source_lines.h"

namespace perigee::script {
namespace {

std::string indented(std::string_view text) {
  std::string lines;
  for (const std::string_view line : source_lines(text)) lines += concat("  ", line, "\n");
  return lines;
}

std::string describe_run(const TestRecord::Run& run, bool shows_ending) {
  const std::string& path = run.subject->path;
  std::string lines;
  if (const size_t earlier = run.call_count - run.last_calls.size(); earlier != 0) {
    lines += concat("... (", earlier, " earlier calls)\n");
  }
  for (const Call& call : run.last_calls) lines += concat(path, ":", call.line, ": ", call.to_string(), "\n");
  if (run.traceback.empty()) {
    if (run.return_line != 0) lines += concat(path, ":", run.return_line, ": returned\n");
  } else if (shows_ending) {
    lines += concat("raised ", run.subject->in_terms_of_file(run.error), "\n", indented(run.traceback));
  }
  return lines.empty() ? "" : concat("the last run of ", path, ":\n", indented(lines));
}

}  // namespace

TestFailure TestFailure::capture(lua_State* lua) {
  constexpr size_t kLongestMessage = size_t{16} * 1024;
  constexpr int kMostLevels = 20;
  TestFailure failure{lua_type(lua, 1) == LUA_TSTRING ? std::string(to_view(lua, 1).substr(0, kLongestMessage))
                                                      : "error: " + value_text(lua, 1, kLongestMessage)};
  lua_Debug frame;
  for (int level = 1; level <= kMostLevels && lua_getstack(lua, level, &frame) != 0; ++level) {
    lua_getinfo(lua, "Sl", &frame);
    // Only files have such a name: the framework's own frames are left out.
    if (*frame.source != '@') continue;
    // Lua's own prefix has the path cut short.
    const std::string prefix = concat(frame.short_src, ":", frame.currentline, ": ");
    if (failure.places.empty() && failure.message.starts_with(prefix)) failure.message.erase(0, prefix.size());
    const std::string place = concat(frame.source + 1, ":", frame.currentline);
    if (failure.places.empty() || failure.places.back() != place) failure.places.push_back(place);
  }
  return failure;
}

std::string TestFailure::describe(const TestRecord::Run& run) const {
  const bool is_from_script = !run.error.empty() && message == run.error;
  std::string text =
      concat(places.front(), ": ", is_from_script ? run.subject->in_terms_of_file(message) : message, "\n");
  std::string traceback = is_from_script ? run.traceback : "";
  if (!traceback.empty() || places.size() > 1) {
    for (const std::string& place : places) traceback += place + "\n";
    text += "traceback:\n" + indented(traceback);
  }
  return run.subject != nullptr ? text + describe_run(run, !is_from_script) : text;
}

}  // namespace perigee::script
