#include "script/workbench/testing/test_file.h"

#include "script/compiler.h"
#include "script/control_functions.h"
#include "script/lib/libraries.h"

namespace perigee::script {
namespace {

// Each gets the primitives, and a table that they all share. The build wraps the files in quotes.
constexpr std::string_view kFrameworkParts[] = {
#include "values.lua.inc"
    ,
#include "expect.lua.inc"
    ,
#include "server.lua.inc"
    ,
#include "suite.lua.inc"
};

struct ProtectedCall {
  FunctionRef<void(lua_State*)> body;
  std::optional<TestFailure> failure;

  static ProtectedCall& of(lua_State* lua) {
    return *static_cast<ProtectedCall*>(lua_touserdata(lua, lua_upvalueindex(1)));
  }
  static int run_body(lua_State* lua) {
    of(lua).body(lua);
    return 0;
  }
  static int note_failure(lua_State* lua) {
    of(lua).failure = TestFailure::capture(lua);
    return 1;
  }
  // Making the two closures can fail too, so this is itself called in protected mode.
  static int enter(lua_State* lua) {
    auto& self = *static_cast<ProtectedCall*>(lua_touserdata(lua, 1));
    for (const lua_CFunction function : {note_failure, run_body}) {
      lua_pushvalue(lua, 1);
      lua_pushcclosure(lua, function, 1);
    }
    const int status = lua_pcall(lua, 0, 0, 2);
    if (status == 0) self.failure.reset();
    if (status != 0 && status != LUA_ERRRUN) self.failure = {"the test ran out of memory or of stack"};
    return 0;
  }
};

}  // namespace

TestFile::TestFile(TestServer& server, std::string path, int64_t timeout_ms)
    : server_(server), path_(std::move(path)), timeout_ms_(timeout_ms) {
  empty_engine_.log.level = LogLevel::kNothing;
}

void TestFile::open(lua_State* lua) {
  for (const lua_CFunction open_library : {luaopen_base, luaopen_table, luaopen_string, luaopen_math}) {
    lua_pushcfunction(lua, open_library);
    lua_call(lua, 0, 0);
  }
  open_libraries(lua);
  replace_control_functions(lua);
  seed_math_random(lua, empty_engine_.random);
  push_test_primitives(lua, *this);
  lua_newtable(lua);
  for (const std::string_view part : kFrameworkParts) {
    if (!compile(lua, part, "=perigee")) lua_error(lua);
    lua_pushvalue(lua, -3);
    lua_pushvalue(lua, -3);
    lua_call(lua, 2, 0);
  }
  suite_ = Anchor(supervisor_.state());
}

void TestFile::check_deadline(lua_State* lua) {
  if (monotonic_ms() >= deadline_ms_) supervisor_.raise_stop(lua, StopCause::kTime);
}

void TestFile::perform(TestResult& result, FunctionRef<void(lua_State*)> body) {
  const int64_t start_us = monotonic_us();
  deadline_ms_ = start_us / 1000 + timeout_ms_;
  server_.reset(deadline_ms_);
  empty_engine_.random = Random(static_cast<uint64_t>(server_.options.seed));
  empty_engine_.stopwatch.calibrate();

  const Program program;
  const Task task{program, nullptr, timeout_ms_};
  ProtectedCall call{body};
  supervisor_.begin(task);
  if (lua_cpcall(supervisor_.state().get(), ProtectedCall::enter, &call) != 0) supervisor_.stop(StopCause::kMemory);
  supervisor_.end();
  result.took_us = monotonic_us() - start_us;
  result.output = std::move(server_.record.output);
  if (!call.failure && !supervisor_.stopped()) return;

  TestFailure failure = call.failure.value_or(TestFailure());
  TestRecord::Run& run = server_.record.run;
  if (supervisor_.stopped()) {
    failure.message = is_spent() ? "the test ran out of memory" : concat("timed out after ", timeout_ms_, " ms");
    // A script that was stopped for the test's sake is part of the way there.
    if (run.error.starts_with("ERR Script stopped")) run.error = failure.message;
  }
  if (failure.places.empty()) failure.places.push_back(result.line != 0 ? concat(path_, ":", result.line) : path_);
  result.outcome = TestResult::Outcome::kFailed;
  result.failure = failure.describe(run);
}

TestResult TestFile::load() {
  TestResult result{"(loading the file)"};
  perform(result, [this](lua_State* lua) {
    open(lua);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, suite_.slot());
    lua_getfield(lua, -1, "load_file");
    lua_call(lua, 0, 0);
  });
  return result;
}

TestResult TestFile::run(size_t index) {
  TestResult result = tests_[index];
  if (result.outcome == TestResult::Outcome::kSkipped) return result;
  perform(result, [&](lua_State* lua) {
    lua_rawgeti(lua, LUA_REGISTRYINDEX, suite_.slot());
    lua_getfield(lua, -1, "run_test");
    lua_pushinteger(lua, static_cast<lua_Integer>(index) + 1);
    lua_call(lua, 1, 0);
  });
  return result;
}

}  // namespace perigee::script
