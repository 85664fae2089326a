#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/function_ref.h"

namespace perigee {
class Engine;
}

namespace perigee::script {

struct TestOptions {
  std::string filter;  // part of the name of each test to run, in any case
  int64_t timeout_ms = 5000;
  int64_t seed = 0;
  bool measures_coverage = false;
};

struct TestResult {
  enum class Outcome : uint8_t { kPassed, kFailed, kSkipped };

  std::string name;
  int line = 0;
  Outcome outcome = Outcome::kPassed;
  int64_t took_us = 0;
  std::string failure;  // lines of text, the first of which says where and what
  std::string output;   // from print() and redis.debug()
};

// By line, how often it ran. Only lines with code are there.
using LineHits = std::map<int, uint64_t>;

// Gives an engine with all its services, which has not been started.
using EngineFactory = std::function<std::shared_ptr<Engine>()>;

class TestServer;

// Runs test files written in Lua. See docs/workbench-tests.md.
class TestRunner {
 public:
  TestRunner(TestOptions options, EngineFactory make_engine);
  ~TestRunner();

  // A file that cannot be loaded, or has no test, is reported as a test that failed.
  void run_file(const std::string& path, FunctionRef<void(TestResult)> report);

  // By the path of each script and library that has been loaded.
  std::map<std::string, LineHits> coverage() const;

 private:
  const TestOptions options_;
  std::unique_ptr<TestServer> server_;
};

}  // namespace perigee::script
