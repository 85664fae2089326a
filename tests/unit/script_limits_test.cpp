#include <gtest/gtest.h>

#include <functional>

#include "base/digest.h"
#include "base/text.h"
#include "script/scripting.h"
#include "support/test_engine.h"

namespace perigee::test {
namespace {

// A server on which another client acts whenever a script is busy.
class BusyServer final : private Host {
 public:
  TestEngine server{{"--busy-reply-threshold", "1"}, this};
  std::function<void()> meanwhile = [] {};

  std::string other(std::string_view line) { return server.run(line, 2); }

 private:
  void poll() override { meanwhile(); }
  void request_turn() override {}
  void stop() override {}
};

script::Scripting& scripting_of(TestEngine& server) {
  return static_cast<script::Scripting&>(*server.engine().scripts);
}

constexpr const char* kScriptsThatResistStopping[] = {
    "while true do end",
    "local function f() return f() end f()",
    "while true do pcall(function() while true do end end) end",
    "local function f() while true do xpcall(f, f) end end f()",
    "xpcall(error, function() while true do end end)",
    "while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
    "while true do pcall(coroutine.wrap(function() while true do pcall(error) end end)) end",
    "while true do load(function() while true do end end) end",
    "while true do loadstring('while true do end')() end",
    "table.sort({1, 2}, function() while true do end end)",
    "while true do redis.pcall('INCR', 'counter') redis.pcall('NOSUCH') end",
    "while true do collectgarbage() end",
    // The parser takes quadratic time over this.
    "loadstring('local a return a' .. (' or a'):rep(1e6))",
    "local t = {} for i = 1, 60 do t = {t, t} end return t",
    "redis.call('SADD', 'set', 1) redis.pcall('SRANDMEMBER', 'set', -2e9)",
};

TEST(ScriptLimits, KillStopsAnyScriptAndUndoesItsWrites) {
  BusyServer busy;
  busy.server.run("SET kept original");
  busy.meanwhile = [&] { busy.other("SCRIPT KILL"); };
  for (const char* script : kScriptsThatResistStopping) {
    const Response reply = busy.server.call({"EVAL", concat("redis.call('MSET', 'kept', 1, 'new', 2) ", script), "0"});
    EXPECT_TRUE(reply.text.starts_with("ERR Script killed by user")) << script << "\n" << reply.text;
    EXPECT_EQ(busy.server.run("MGET kept new counter"), R"(["original", nil, nil])") << script;
  }
}

TEST(ScriptLimits, OthersAreToldWhatIsBusyAndHowToStopIt) {
  BusyServer busy;
  busy.server.call(
      {"FUNCTION", "LOAD", "#!lua name=l\nredis.register_function('spin', function() while 1 do end end)"});
  std::vector<std::string> replies;
  busy.meanwhile = [&] {
    for (const char* line : {"GET k", "SCRIPT KILL", "FUNCTION STATS", "FUNCTION KILL"})
      replies.push_back(busy.other(line));
  };
  EXPECT_EQ(busy.server.run("FCALL spin 0 x"),
            "-ERR Script killed by user with SCRIPT KILL... script: spin, on @user_function:2.");
  const std::string refusal =
      "-BUSY Redis is busy running a script. You can only call FUNCTION KILL or SHUTDOWN NOSAVE.";
  ASSERT_EQ(replies.size(), 4U);
  EXPECT_EQ(replies[0], refusal + " script: spin");
  EXPECT_EQ(replies[1], refusal);
  EXPECT_TRUE(replies[2].starts_with(R"(["running_script", ["name", "spin", "command", ["FCALL", "spin", "0", "x"])"));
  EXPECT_EQ(replies[3], "OK");
}

TEST(ScriptLimits, InsideExecOnlyTheKilledScriptIsUndone) {
  BusyServer busy;
  busy.meanwhile = [&] { busy.other("SCRIPT KILL"); };
  for (const char* line : {"MULTI", "INCR n", "EVAL \"redis.call('INCRBY', 'n', 10) while 1 do end\" 0", "INCR n"}) {
    busy.server.run(line);
  }
  const Response replies = busy.server.call({"EXEC"});
  ASSERT_EQ(replies.elements.size(), 3U);
  EXPECT_TRUE(replies.elements[1].is_error());
  EXPECT_EQ(replies.elements[2].integer, 2);
}

constexpr const char* kScriptsThatHoardMemory[] = {
    "local t = {} while true do t = {t} end",
    "local t = {} while true do pcall(function() t[#t + 1] = ('x'):rep(1e5) .. #t end) end",
    "while true do xpcall(function() local s = 'x' while true do s = s .. s end end, type) end",
    "while true do coroutine.resume(coroutine.create(function() local s = 'x' while 1 do s = s .. s end end)) end",
    "while true do loadstring('return {' .. ('{},'):rep(3e5) .. '}') end",
    "collectgarbage('stop') local t = {} for i = 1, 1e9 do t[i] = i end",
    "redis.call('SADD', 'set', 1) redis.pcall('SRANDMEMBER', 'set', -2e9)",
    "redis.call('SETRANGE', 'big', 3e6, 'x') redis.pcall('GET', 'big')",
    "local s = ('x'):rep(1e5) for i = 1, 5e3 do redis.call('HSET', 'hash', 'f', s) end",
    "redis.call('SETRANGE', 'big', 1e5, 'x') while true do redis.call('COPY', 'big', 'copy', 'REPLACE') end",
    "redis.call('RPUSH', 'l', ('x'):rep(1e5), 1) while true do redis.call('LMOVE', 'l', 'l', 'LEFT', 'RIGHT') end",
    "local t = {('x'):rep(1e4)} for i = 1, 60 do t = {t, t} end return t",
};

TEST(ScriptLimits, MemoryLimitStopsAnyScriptAndTheNextRunsNormally) {
  TestEngine server({"--script-memory-limit", "2mb", "--script-time-limit", "5000"});
  const std::string digest = server.call({"SCRIPT", "LOAD", "return redis.call('DBSIZE')"}).text;
  for (const char* script : kScriptsThatHoardMemory) {
    const Response reply = server.call({"EVAL", concat("redis.call('SET', 'new', 1) ", script), "0"});
    EXPECT_NE(reply.text.find("script-memory-limit is 2097152 bytes"), std::string::npos) << script << reply.text;
    EXPECT_EQ(server.call({"EVALSHA", digest, "0"}).to_string(), "0") << script;
  }
}

TEST(ScriptLimits, GarbageAndDeletedDataDoNotCount) {
  TestEngine server({"--script-memory-limit", "2mb"});
  server.run("SETRANGE big 8000000 x");
  const char* const script = R"(
    local live = ('x'):rep(6e5)
    collectgarbage('stop')
    for i = 1, 2e5 do local garbage = {i} end
    for i = 1, 100 do local garbage = live:sub(i, 2e5) end
    redis.call('DEL', 'big')
    local started = os.clock()
    while os.clock() - started < 0.04 do end
    return #live)";
  EXPECT_EQ(server.call({"EVAL", script, "0"}).to_string(), "600000");
}

TEST(ScriptLimits, LibrariesStartAfreshAfterOneRunsOutOfMemory) {
  TestEngine server({"--script-memory-limit", "2mb"});
  server.call({"FUNCTION", "LOAD", R"(#!lua name=l
    local hoard = {}
    redis.register_function('add', function() hoard[#hoard + 1] = {} return #hoard end)
    redis.register_function('hog', function() while true do hoard[#hoard + 1] = {} end end))"});
  server.run("FCALL add 0");
  EXPECT_EQ(server.run("FCALL add 0"), "2");
  EXPECT_NE(server.run("FCALL hog 0").find("out of memory"), std::string::npos);
  EXPECT_EQ(server.run("FCALL add 0"), "1");
}

TEST(ScriptLimits, OnlyScriptsThatCameByEvalAreEvicted) {
  TestEngine server;
  server.run("SCRIPT LOAD 'return -1'");
  for (size_t i = 0; i <= script::ScriptCache::kMostUnpinned; ++i) {
    server.call({"EVAL", concat("return ", i), "0"});
    server.call({"EVALSHA", sha1_hex("return 0"), "0"});
  }
  EXPECT_EQ(server
                .call({"SCRIPT", "EXISTS", sha1_hex("return -1"), sha1_hex("return 0"), sha1_hex("return 1"),
                       sha1_hex("return 2")})
                .to_string(),
            "[1, 1, 0, 1]");
  EXPECT_EQ(server.engine().scripts->kept_scripts(), (std::vector<std::string_view>{"return -1", "return 0"}));
}

TEST(ScriptConditions, FlagsDecideWhatARestrictedServerRuns) {
  struct Case {
    Conditions::Kind condition;
    const char* script;
    bool runs;
  };
  constexpr Case kCases[] = {
      {Conditions::kOutOfMemory, "return redis.call('GET', 'k')", true},
      {Conditions::kOutOfMemory, "return redis.call('SET', 'k', 1)", false},
      {Conditions::kOutOfMemory, "redis.pcall('SET', 'k', 1) return redis.call('SET', 'k', 1)", false},
      {Conditions::kOutOfMemory, "redis.call('DEL', 'k') return redis.call('SET', 'k', 1)", true},
      {Conditions::kOutOfMemory, "#!lua\nreturn 1", false},
      {Conditions::kOutOfMemory, "#!lua flags=no-writes\nreturn 1", true},
      {Conditions::kOutOfMemory, "#!lua flags=allow-oom\nreturn redis.call('SET', 'k', 1)", true},
      {Conditions::kReadOnlyReplica, "return 1", true},
      {Conditions::kReadOnlyReplica, "redis.pcall('DEL', 'k') return redis.call('DEL', 'k')", false},
      {Conditions::kReadOnlyReplica, "#!lua flags=allow-oom\nreturn 1", false},
      {Conditions::kReadOnlyReplica, "#!lua flags=no-writes\nreturn 1", true},
      {Conditions::kStaleReplica, "return 1", false},
      {Conditions::kStaleReplica, "#!lua flags=no-writes\nreturn 1", false},
      {Conditions::kStaleReplica, "#!lua flags=no-writes,allow-stale\nreturn 1", true},
  };
  for (const auto& [condition, script, runs] : kCases) {
    TestEngine server;
    server.engine().conditions.set(condition, true, "REFUSED for now");
    for (const auto& command : {std::vector<std::string>{"EVAL", script, "0"}, {"EVALSHA", sha1_hex(script), "0"}}) {
      EXPECT_EQ(server.call(command).text.starts_with("REFUSED"), !runs) << command[0] << " " << script;
      server.engine().scripts->restore_script(script);
    }
  }
}

TEST(ScriptStatistics, CountCallsErrorsAndRollbacks) {
  TestEngine server;
  const std::string source =
      "#!lua name=picky\nlocal function check(n)\n  if n == '2' then redis.rollback_on_error() end\n"
      "  assert(n == '0', 'no')\nend\ncheck(ARGV[1])";
  for (const char* argument : {"0", "1", "2"}) server.call({"EVAL", source, "0", argument});
  const script::Script& script = *scripting_of(server).scripts.find_by_source(source);
  EXPECT_EQ(script.name, "picky");
  EXPECT_EQ(concat(script.stats.calls, " ", script.stats.errors, " ", script.stats.rollbacks), "3 2 1");
  EXPECT_GT(script.stats.total_ticks, script.stats.worst_ticks);
  EXPECT_EQ(script.stats.last_error, "ERR user_script:4: no");
  EXPECT_EQ(script.stats.last_traceback, "user_script:4: in function 'check'\nuser_script:6: in main chunk\n");
}

class RecordingObserver final : public script::Observer {
 public:
  std::string seen;

  int events() const override { return LUA_MASKLINE; }
  void on_line(lua_State* /*lua*/, lua_Debug& frame) override { seen += concat(frame.currentline, " "); }
  void before_call(lua_State* /*lua*/, Argv argv) override { seen += concat(argv[0], "="); }
  void after_call(lua_State* lua, Argv /*argv*/) override { seen += concat(lua_tointeger(lua, -1), " "); }
};

TEST(ScriptObserver, SeesTheLinesAndCallsOfItsOwnRunOnly) {
  TestEngine server;
  const std::string source = "redis.call('INCR', 'n')\ncoroutine.wrap(function()\nredis.call('DECR', 'n') end)()";
  Engine& engine = server.engine();
  Session& session = server.client().session();
  Context ctx{engine, session, engine.store.database(0), session.reply, *engine.commands.find("eval"), {}};
  script::ScriptCache& cache = scripting_of(server).scripts;
  RecordingObserver observer;
  script::Script& script = cache.add(source, false, &ctx);
  script.observer = &observer;
  cache.run(script, {}, ctx);
  script.observer = nullptr;
  EXPECT_EQ(server.run(""), "nil");
  server.call({"EVAL", source, "0"});
  EXPECT_EQ(observer.seen, "1 INCR=1 2 3 2 3 3 DECR=0 ");
}

}  // namespace
}  // namespace perigee::test
