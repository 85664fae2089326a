#include "script/workbench/testing/subject.h"

#include "base/text.h"
#include "script/bytecode.h"
#include "script/compiler.h"
#include "script/workbench/debugger/inspection.h"
#include "script/workbench/source_lines.h"

namespace perigee::script {
namespace {

constexpr size_t kShownBytesOfCall = 200;
constexpr size_t kMostShownCalls = 12;
constexpr size_t kMostTestOutput = size_t{64} * 1024;

// Lua makes a function at the line of its `end`, and a table at its `}`, but nobody thinks of those as code.
bool only_closes(std::string_view line) {
  std::string rest(line.substr(0, line.find("--")));
  std::erase_if(rest, [](char c) { return std::string_view(" \t)},;").find(c) != std::string_view::npos; });
  return rest.empty() || rest == "end";
}

}  // namespace

void TestRecord::print(std::string_view line) {
  if (output.size() >= kMostTestOutput) return;
  output += concat(line.substr(0, kMostTestOutput), "\n");
  if (output.size() >= kMostTestOutput) output += "... (the rest is left out)\n";
}

Subject::Subject(TestRecord& record, std::string shown_path, std::string text)
    : CallRecorder(kShownBytesOfCall), path(std::move(shown_path)), source(std::move(text)), record_(record) {}

void Subject::count_lines(lua_State* lua, std::string_view code) {
  const std::vector<std::string_view> lines = source_lines(source);
  if (compile(lua, code, "=subject")) {
    for (const int line : lines_with_code(lua)) {
      if (!only_closes(lines.at(static_cast<size_t>(line) - 1))) hits.emplace(line, 0);
    }
  }
  lua_pop(lua, 1);
}

std::string Subject::in_terms_of_file(std::string_view error) const {
  const size_t place = error.rfind(", on @user_");
  std::string text(place != std::string_view::npos ? error.substr(0, error.rfind(" script: ", place)) : error);
  for (const std::string_view chunk : {"user_script", "user_function"}) {
    for (size_t at = 0; (at = text.find(concat(chunk, ":"), at)) != std::string::npos; at += path.size()) {
      text.replace(at, chunk.size(), path);
    }
  }
  return text;
}

void Subject::on_line(lua_State* lua, lua_Debug& frame) {
  const auto found = hits.find(frame.currentline);
  if (found != hits.end() && is_program_code(lua, frame)) ++found->second;
}

void Subject::on_return(lua_State* lua, lua_Debug& frame) {
  lua_getinfo(lua, "l", &frame);
  if (frame.currentline > 0 && is_program_code(lua, frame)) record_.run.return_line = frame.currentline;
}

void Subject::on_debug(lua_State* lua) {
  record_.print(concat(path, ":", program_line(lua), ": ", arguments_text(lua, kMostTestOutput)));
}

void Subject::record(Call call) {
  TestRecord::Run& run = record_.run;
  run.last_calls.push_back(std::move(call));
  if (++run.call_count > kMostShownCalls) run.last_calls.pop_front();
}

}  // namespace perigee::script
