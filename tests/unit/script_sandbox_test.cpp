#include <gtest/gtest.h>

#include "base/text.h"
#include "script/compiler.h"
#include "script/sandbox.h"
#include "support/bare_lua.h"
#include "support/test_engine.h"

namespace perigee::test {
namespace {

// Describes all that can be reached from the globals. It hands tables around, so it runs among the proxies.
constexpr const char* kGuardedSurvey = R"(
  local lines, seen = {}, {}
  local function visit(path, value)
    lines[#lines + 1] = path .. '=' .. tostring(value)
    if type(value) ~= 'table' or seen[value] then return end
    seen[value] = true
    for key, inner in pairs(value) do
      if key ~= 'KEYS' and key ~= 'ARGV' then visit(path .. '.' .. tostring(key), inner) end
    end
    visit(path .. '^', getmetatable(value))
  end
  visit('_G', _G)
  visit('strings', getmetatable(''))
  table.sort(lines)
  return {lines, cjson.encode({1 / 3, [4] = 1}), collectgarbage('setpause', 200), collectgarbage('setstepmul', 400)})";

// This one runs among the plain globals, and with the shared KEYS and ARGV.
constexpr const char* kPlainSurvey = R"(
  return {tostring(redis.call), tostring(redis.x), tostring(string.x), tostring(string.rep), tostring(('').x),
          tostring(table[1]), tostring(table.x), tostring(math.x), tostring(math.pi), tostring(cjson.x), #KEYS, #ARGV,
          tostring(KEYS.x), tostring(ARGV[2]), redis.call('GET', 'none')})";

constexpr const char* kRefusedMeddling[] = {
    "x = 1",
    "type = nil",
    "_G.redis = nil",
    "_G.x = 1",
    "redis.call = nil",
    "server.x = 1",
    "math['pi'] = 3",
    "local m = math m.x = 1",
    "local m m = math m.x = 1",
    "local t = {math} t[1].x = 1",
    "local t = {[math] = 1} next(t).x = 1",
    "(function() return string end)().x = 1",
    "(nil or cjson).x = 1",
    "local function set(t) t.x = 1 end set(table)",
    "table:insert(1)",
    "table.insert(table, 1)",
    "table.remove(table)",
    "table.sort(table)",
    "rawset(redis, 'x', 1)",
    "rawset(_G, 'x', 1)",
    "rawget(_G, 'math').x = 1",
    "setmetatable(string, {__index = {x = 1}})",
    "setmetatable(_G, nil)",
    "getmetatable('').__index.x = 1",
    "getmetatable('').__index = {}",
    "rawset(getmetatable(''), '__index', {})",
    "rawset(getmetatable('').__index, 'x', 1)",
    "getmetatable(_G).__index.x = 1",
    "select(2, pairs(math)).x = 1",
    "select(2, ipairs(math)).x = 1",
    "for _, value in pairs(_G) do if type(value) == 'table' and rawget(value, 'floor') then value.x = 1 end end",
    "table.foreach(_G, function(name, value) if name == 'math' then value.x = 1 end end)",
    "select(2, pcall(error, math)).x = 1",
    "loadstring('math.x = 1')()",
    "loadstring('return math')().x = 1",
    "coroutine.wrap(function() math.x = 1 end)()",
    "local t = setmetatable({}, {__index = function(_, key) key.x = 1 end}) return t[math]",
    "local t = setmetatable({}, {__add = function(_, other) other.x = 1 end}) return t + math",
    // The table sits in a captured local while the key is computed.
    "local m local key = setmetatable({}, {__add = function() m.x = 1 end}) m = math local k = key + 1 m = m[k]",
};

constexpr const char* kPermittedMeddling[] = {
    "KEYS.x = 1 ARGV[2] = 2",
    "table.insert(KEYS, 1) setmetatable(ARGV, {__index = function() return 1 end})",
    "cjson.encode_number_precision(2) cjson.encode_sparse_array(true, 1, 1)",
    "collectgarbage('stop') collectgarbage('setpause', 5000) collectgarbage('setstepmul', 1)",
    "redis.setresp(3) redis.call('SELECT', 3) redis.call('SET', 'none', 1)",
    "local reply = redis.call('PING') reply.ok = 'changed'",
};

std::string survey_sandbox(TestEngine& server) {
  return server.call({"EVAL", kGuardedSurvey, "0"}).to_string() + server.call({"EVAL", kPlainSurvey, "0"}).to_string();
}

TEST(ScriptSandbox, NoScriptChangesWhatTheNextOneSees) {
  TestEngine server;
  const std::string before = survey_sandbox(server);
  ASSERT_NE(before.find("_G.math.floor=function"), std::string::npos) << before;
  for (const char* script : kRefusedMeddling) {
    EXPECT_NE(server.call({"EVAL", script, "0"}).text.find("Attempt to modify a readonly table"), std::string::npos)
        << script;
    ASSERT_EQ(survey_sandbox(server), before) << script;
  }
  for (const char* script : kPermittedMeddling) {
    EXPECT_EQ(server.call({"EVAL", script, "1", "a", "b", "c"}).to_string(), "nil") << script;
    ASSERT_EQ(survey_sandbox(server), before) << script;
  }
}

TEST(ScriptSandbox, FunctionsAreHeldToTheSameRules) {
  TestEngine server;
  for (const char* body : kRefusedMeddling) {
    const std::string library = concat("#!lua name=l\nredis.register_function('f', function() ", body, " end)");
    ASSERT_EQ(server.call({"FUNCTION", "LOAD", "REPLACE", library}).text, "l") << body;
    EXPECT_NE(server.run("FCALL f 0").find("Attempt to modify a readonly table"), std::string::npos) << body;
  }
}

TEST(ScriptSandbox, ArgumentTablesAreSharedOnlyWhereNobodyCanTell) {
  TestEngine server;
  server.call({"FUNCTION", "LOAD", R"(#!lua name=l
    local saved, getter
    redis.register_function('save', function(keys, args) saved = args getter = function() return keys[1] end end)
    redis.register_function('spoil', function(keys, args) keys[2] = 'x' args.y = 1 end)
    redis.register_function('spoil_rest', function(...) select(2, ...).y = 1 end)
    redis.register_function('look', function(keys, args) return {#keys, #args, args[1], keys[2] or args.y} end)
    redis.register_function('recall', function() return {getter(), saved} end))"});
  for (const char* line : {"FCALL save 1 k a", "FCALL spoil 1 k", "FCALL spoil_rest 0"})
    EXPECT_EQ(server.run(line), "nil");
  EXPECT_EQ(server.run("FCALL look 3 a b c d e"), R"([3, 2, "d", "b"])");
  EXPECT_EQ(server.run("FCALL look 1 z y"), R"([1, 1, "y"])");
  EXPECT_EQ(server.run("FCALL recall 0"), R"(["k", ["a"]])");
}

TEST(ScriptSandbox, OrdinaryScriptsGetThePlainGlobals) {
  std::string many_constants = "local t = {";
  for (int i = 0; i < 30'000; ++i) many_constants += concat(i, ".5,");
  many_constants += "} return redis.call('GET', KEYS[1])";

  const std::pair<std::string, bool> cases[] = {
      {"return redis.call('GET', KEYS[1])", true},
      {"local call, n = redis.call n = math.huge for i = 1, #KEYS do call('DEL', KEYS[i + 1]) end", true},
      {"local function f(t) table.insert(t, KEYS[#KEYS - 1]) return string[KEYS[1]] end", true},
      {many_constants, true},
      {"local r = redis return r.call('GET', KEYS[1])", false},
      {"return getmetatable(KEYS[1])", false},
      {"local function f() total = KEYS[1] end", false},
  };
  BareLua lua;
  for (const auto& [source, is_plain] : cases) {
    ASSERT_EQ(luaL_loadstring(lua.state(), source.c_str()), 0);
    const script::CodeFacts facts = script::study_bytecode(lua.state());
    EXPECT_EQ(script::Sandbox::may_use_plain_globals(facts), is_plain) << source.substr(0, 100);
    EXPECT_EQ(facts.use_of("KEYS").kind, script::TableUse::kLooksUp) << source.substr(0, 100);
    EXPECT_EQ(facts.use_of("ARGV").kind, script::TableUse::kNone);
  }
}

TEST(ScriptSandbox, OversizedSourceIsRefused) {
  TestEngine server;
  const std::string script = concat("return select(2, loadstring(('='):rep(", script::kLongestSource + 1, ")))");
  EXPECT_EQ(server.call({"EVAL", script, "0"}).text, "the source is longer than 67108864 bytes");
}

}  // namespace
}  // namespace perigee::test
