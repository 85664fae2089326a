#pragma once

// One test file, in a Lua state of its own that shares nothing with the sandbox of the scripts under test. What a test
// sees is written in Lua, in the files beside this one, on top of the few functions of primitives.cpp.

#include "engine/engine.h"
#include "script/workbench/testing/failure.h"
#include "script/workbench/testing/test_server.h"

namespace perigee::script {

class TestFile {
 public:
  TestFile(TestServer& server, std::string path, int64_t timeout_ms);

  // Runs the file's body, which declares the tests.
  TestResult load();
  const std::vector<TestResult>& tests() const { return tests_; }
  TestResult run(size_t index);
  // It has run out of memory, and must not be used again.
  bool is_spent() const { return supervisor_.stop_cause() == StopCause::kMemory; }

  // For the primitives.
  TestServer& server() const { return server_; }
  const std::string& path() const { return path_; }
  void declare(TestResult test) { tests_.push_back(std::move(test)); }
  // Ends the test if its time is up.
  void check_deadline(lua_State* lua);

 private:
  void open(lua_State* lua);
  void perform(TestResult& result, FunctionRef<void(lua_State*)> body);

  TestServer& server_;
  const std::string path_;
  const int64_t timeout_ms_;
  int64_t deadline_ms_ = 0;
  // The supervisor counts its engine's data as the task's memory, so it gets an engine that has none.
  IdleHost host_;
  Engine empty_engine_{host_};
  const ScriptSettings settings_;
  Supervisor supervisor_{empty_engine_, settings_};
  Anchor suite_;
  std::vector<TestResult> tests_;
};

// Pushes the table of primitives.
void push_test_primitives(lua_State* lua, TestFile& file);

}  // namespace perigee::script
