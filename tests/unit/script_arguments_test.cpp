// Keys and arguments that a script only passes to commands never become Lua strings. No script may be able to tell.

#include <gtest/gtest.h>

#include "base/random.h"
#include "base/text.h"
#include "script/bytecode.h"
#include "support/bare_lua.h"
#include "support/test_engine.h"

namespace perigee::test {
namespace {

TEST(ScriptArguments, OnlyThoseThatTheCodeLooksAtAreExamined) {
  const std::pair<const char*, script::ElementSet> cases[] = {
      {"return redis.call('GET', KEYS[1])", 0},
      {"server.pcall('MSET', KEYS[1], #KEYS + 1, KEYS[2], tostring(1))", 0},
      {"local a, b = KEYS[1], KEYS[2] local c = a if redis.call('GET', c) then redis.call('DEL', a, b) end", 0},
      {"for i = 1, #KEYS do redis.call('DEL', KEYS[i]) end", 0},
      {"return redis.call('GET', KEYS[1], KEYS[3] .. 'x')", 0b100},
      {"local key = KEYS[2] redis.call('GET', key) return key", 0b10},
      {"return KEYS[100]", script::element_bit(99)},
      {"local i = 1 return KEYS[i]", script::kAllElements},
  };
  BareLua lua;
  for (const auto& [source, examined] : cases) {
    ASSERT_EQ(luaL_loadstring(lua.state(), source), 0);
    EXPECT_EQ(script::study_bytecode(lua.state()).use_of("KEYS").examined, examined) << source;
  }
}

// Each "$" becomes another expression. Whatever reaches see() is part of the reply.
constexpr std::string_view kWords[] = {"KEYS[1]", "KEYS[2]", "ARGV[1]", "ARGV[2]", "ARGV[n]",
                                       "ARGV[3]", "a",       "b",       "'c'"};
constexpr std::string_view kExpressions[] = {
    "redis.call('ECHO', $)",
    "redis.pcall('LCS', $, $)",
    "redis.pcall('ECHO', $)",
    "(see or redis.call)('ECHO', $)",
    "(fake or redis).call('ECHO', $)",
    "(n > 0 and see or redis.call)($, $)",
    "fake.call($, $)",
    "fake:call($)",
    "see($, $)",
    "($ or $)",
    "($ and $)",
    "tostring($ == $)",
    "($ .. $)",
    "({$, $})[2]",
    "({k = $}).k",
    "next({[$] = 1})",
    "#$",
    "($):upper()",
    "(function() return $ end)()",
    "(function(...) return redis.call('ECHO', ...) end)($)",
};
constexpr std::string_view kStatements[] = {
    "local a = $",
    "local a, b = $, $",
    "local b = $, $",
    "local b = a",
    "b = $",
    "a, fake.x = $, $ see(fake.x)",
    "redis.pcall('ECHO', $)",
    "see($)",
    "if $ == 'k1' then see(1) end",
    "do local a = $ redis.pcall('ECHO', a) end",
    "for _ in see, $ do break end",
    "for _ in see, 1, $ do break end",
    "for i = 1, 2 do local b = $ see(redis.pcall('ECHO', b)) end",
    "local function f() return a end see(f())",
};

std::string expand(std::string_view pattern, Random& random, int depth) {
  std::string text;
  for (const char c : pattern) {
    if (c != '$') {
      text += c;
    } else if (depth == 0 || random.below(2) == 0) {
      text += kWords[random.below(std::size(kWords))];
    } else {
      text += expand(kExpressions[random.below(std::size(kExpressions))], random, depth - 1);
    }
  }
  return text;
}

std::string random_body(Random& random) {
  std::string body =
      "local seen, n, a, b = {}, 2, 'a', 'b' "
      "local function see(x, y) seen[#seen + 1] = type(x) .. type(y) return y end local fake = {call = see} ";
  for (size_t left = 1 + random.below(3); left > 0; --left)
    body += expand(kStatements[random.below(std::size(kStatements))], random, 2) + "; ";
  return body + expand("return {seen, redis.pcall('ECHO', $)}", random, 1);
}

std::string without_digest(const Response& reply) {
  const std::string text = reply.to_string();
  return text.substr(0, text.find(" script: "));
}

TEST(ScriptArguments, GeneratedScriptsCannotTellTheDifference) {
  TestEngine server;
  Random random(1);
  // Handing the tables on defeats the proof.
  constexpr std::string_view kPlainly = "rawequal(KEYS, ARGV) ";
  for (int i = 0; i < 1500; ++i) {
    const std::string body = random_body(random);
    const auto eval = [&](std::string_view prefix) {
      return without_digest(server.call({"EVAL", concat(prefix, body), "2", "k1", "k2", "x", "yy"}));
    };
    const auto fcall = [&](std::string_view prefix) {
      const std::string library =
          concat("#!lua name=l\nredis.register_function('f', function(KEYS, ARGV) ", prefix, body, " end)");
      EXPECT_EQ(server.call({"FUNCTION", "LOAD", "REPLACE", library}).text, "l");
      return without_digest(server.call({"FCALL", "f", "2", "k1", "k2", "x", "yy"}));
    };
    ASSERT_EQ(eval(""), eval(kPlainly)) << body;
    ASSERT_EQ(fcall(""), fcall(kPlainly)) << body;
  }
}

TEST(ScriptArguments, CallsOfDifferentShapesTakeTurns) {
  TestEngine server;
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(server.run(R"x(EVAL "return {ARGV[1], redis.call('ECHO', ARGV[2])}" 0 a b c)x"), R"(["a", "b"])");
    EXPECT_EQ(server.run(R"x(EVAL "return {redis.call('ECHO', ARGV[1]), #ARGV}" 0 d)x"), R"(["d", 1])");
    EXPECT_EQ(server.run(R"x(EVAL "return {redis.call('ECHO', ARGV[1]), ARGV[2]}" 1 k e f)x"), R"(["e", "f"])");
    for (const char* words : {"e f", "e", "e f", "f f", "'' f"}) {
      const std::string line = concat("EVAL \"collectgarbage() return ARGV[1] .. ' ' .. (ARGV[2] or '-')\" 0 ", words);
      const auto given = split_words(words).value();
      EXPECT_EQ(server.run(line), concat("\"", given[0], " ", given.size() > 1 ? given[1] : "-", "\""));
    }
    EXPECT_EQ(server.run(R"x(EVAL "return redis.pcall('ECHO', cjson.null)" 1 k e)x"),
              "-ERR Lua redis lib command arguments must be strings or integers");
  }
}

}  // namespace
}  // namespace perigee::test
