#pragma once

#include <string>
#include <vector>

#include "script/workbench/testing/subject.h"

namespace perigee::script {

// An error that ended a test.
struct TestFailure {
  std::string message;
  std::vector<std::string> places;  // "file:line" in the test's own code, innermost first

  // For an error handler: the error at index 1, and where it was raised.
  static TestFailure capture(lua_State* lua);

  // Where and what, then the way there, and then what the last script did.
  std::string describe(const TestRecord::Run& run) const;
};

}  // namespace perigee::script
