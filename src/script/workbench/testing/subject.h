#pragma once

#include <deque>
#include <string>

#include "script/workbench/call_recorder.h"
#include "script/workbench/testing/test_runner.h"

namespace perigee::script {

class Subject;

// What a test has been seen to do, for its report.
struct TestRecord {
  // The latest run of a script or a function.
  struct Run {
    const Subject* subject = nullptr;
    std::deque<Call> last_calls;
    size_t call_count = 0;
    int return_line = 0;
    std::string error;
    std::string traceback;  // if the error was raised, and not returned
  };

  Run run;
  std::vector<std::pair<std::string, std::string>> messages;  // with their channels
  std::string output;

  void print(std::string_view line);
};

// A script or a library under test.
class Subject final : public CallRecorder {
 public:
  Subject(TestRecord& record, std::string shown_path, std::string text);

  const std::string path;
  const std::string source;
  LineHits hits;  // empty unless coverage is measured

  // Begins to measure coverage. `lua` is any state that can compile the source.
  void count_lines(lua_State* lua, std::string_view code);
  // With the file's path where the server says "user_script", and without the digest at the end.
  std::string in_terms_of_file(std::string_view error) const;

  int events() const override { return hits.empty() ? LUA_MASKRET : LUA_MASKRET | LUA_MASKLINE; }
  void on_begin() override { record_.run = {this}; }
  void on_line(lua_State* lua, lua_Debug& frame) override;
  void on_return(lua_State* lua, lua_Debug& frame) override;
  void on_debug(lua_State* lua) override;

 private:
  void record(Call call) override;

  TestRecord& record_;
};

}  // namespace perigee::script
