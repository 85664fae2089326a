#include <gtest/gtest.h>

#include "base/text.h"
#include "support/bare_lua.h"

namespace perigee::test {
namespace {

// Input that is cheap to make, and far from cheap to process.
constexpr std::string_view kAwkwardValues = R"(
  long = string.rep('a', 4 * 2^20)
  spaces, brackets, ones = string.rep(' ', 2^16), string.rep('(', 2^16), string.rep('\1', 2^16)
  -- Makes a table with thirty elements and a length of 2^29.
  local keys = {}
  for i = 29, 0, -1 do keys[#keys + 1] = '[' .. 2^i .. ']=1' end
  hollow = loadstring('return {' .. table.concat(keys, ',') .. '}')
  numbers, words, doubling, wide = {}, {}, {}, {}
  for i = 1, 1000 do numbers[i], words[i], wide[i] = -i, 'w' .. -i, wide end
  for _ = 1, 100 do doubling = {doubling, doubling} end
  return #hollow())";

TEST(LuaLimits, EveryLongLoopCanBeStopped) {
  constexpr std::string_view kLongCalls[] = {
      "string.find('aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa', 'a*a*a*a*a*a*a*a*a*a*a*a*a*a*b')",
      "string.find('aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa', '.-.-.-.-.-.-.-.-.-.-.-.-.-.-b')",
      "string.find(long, 'ab', 1, true)",
      "string.match(long, '^a*')",
      "string.match(long, '%d')",
      "string.match(brackets, '^%b()')",
      "string.match('', long)",
      "string.match('', '[' .. spaces .. ']')",
      "string.gmatch(long, 'ab')()",
      "string.gsub(long, '', '')",
      "string.gsub('a', 'a', long)",
      "string.rep('a', 2^29)",
      "string.upper(long)",
      "string.lower(long)",
      "string.reverse(long)",
      "string.format(long)",
      "string.format('%q', long)",
      "table.sort(numbers)",
      "table.sort(words)",
      "table.sort(numbers, rawequal)",
      "table.concat(numbers)",
      "table.maxn(numbers)",
      "table.insert({}, -2^31, 1)",
      "table.insert(hollow(), 1, 1)",
      "table.remove(hollow(), 1)",
      "table.foreach(numbers, math.randomseed)",
      "table.foreachi(hollow(), math.randomseed)",
      "cjson.encode(doubling)",
      "cjson.encode(long)",
      "cjson.encode(setmetatable(hollow(), {__is_cjson_array = true}))",
      "cjson.decode(spaces)",
      "cjson.decode('\"' .. long .. '\"')",
      "cmsgpack.pack(wide)",
      "cmsgpack.unpack('\\220\\255\\255' .. ones)",
      "struct.pack(spaces)",
      "struct.unpack(spaces, '')",
      "struct.size(spaces)",
  };
  BareLua lua;
  ASSERT_EQ(lua.run(kAwkwardValues), "536870912");
  lua.limit_polls(40);
  for (const std::string_view call : kLongCalls) {
    EXPECT_EQ(lua.run(call), concat("error: ", BareLua::kStopped)) << call;
  }
}

TEST(LuaLimits, BuffersCountAgainstTheMemoryLimitAndAreGivenBack) {
  constexpr std::string_view kGreedyCalls[] = {
      "string.rep('ab', 2^31 - 1)",
      "string.gsub(spaces, '.', spaces)",
      "string.format('%s%s%s', long, long, long)",
      "string.match('', string.rep('.', 90000))",
      "table.concat(numbers, spaces)",
      "cjson.encode({long, long, long})",
      "cjson.encode(doubling)",
      "cmsgpack.pack({long, long, long})",
      "cmsgpack.pack(wide)",
      "struct.pack('sss', long, long, long)",
      // No one buffer is too large, but they add up.
      "local function nest() spaces:gsub('^( *)', '%1'):rep(1):gsub('$', nest) end nest()",
  };
  BareLua lua;
  lua.run(kAwkwardValues);
  lua.run("collectgarbage()");
  const size_t at_rest = lua.memory_used();
  lua.limit_memory(at_rest + 256 * 1024);
  for (const std::string_view call : kGreedyCalls) {
    EXPECT_EQ(lua.run(call), concat("error: ", BareLua::kOverLimit)) << call;
    lua.run("collectgarbage()");
    EXPECT_LT(lua.memory_used(), at_rest + 32 * 1024) << call;
  }
}

TEST(LuaLimits, NestingIsBoundedWhateverAScriptConfigures) {
  constexpr std::pair<std::string_view, std::string_view> kDeepCalls[] = {
      {"local t = {} t[1] = t cjson.encode(t)", "Cannot serialise, excessive nesting (4001)"},
      {"local t = {} t.t = t cjson.encode(t)", "Cannot serialise, excessive nesting (4000)"},
      {"cjson.decode(('['):rep(1e6))", "Found too many nested data structures (4001) at character 4001"},
      {"cjson.decode(('{\"\":'):rep(1e6))", "Found too many nested data structures (4001) at character 16001"},
      {"cmsgpack.unpack(('\\145'):rep(1e6))", "stack overflow (in function mp_decode_to_lua_array)"},
      {"cmsgpack.unpack(('\\129'):rep(1e6))",
       "stack overflow (too many return values at once; use unpack_one or unpack_limit instead.)"},
      {"string.find(('a'):rep(2e5), ('a?'):rep(2e5))", "pattern too complex"},
  };
  BareLua lua;
  for (const auto& [call, message] : kDeepCalls) {
    EXPECT_EQ(lua.run(concat("cjson.encode_max_depth(2^31 - 1) cjson.decode_max_depth(2^31 - 1) ", call)),
              concat("error: test:1: ", message));
  }
}

TEST(LuaLimits, UnpackWorksAtTheEdgesOfItsRange) {
  BareLua lua;
  EXPECT_EQ(lua.run("return table.concat({unpack({[2^31 - 2] = 'a', [2^31 - 1] = 'b'}, 2^31 - 2, 2^31 - 1)})"), "ab");
  EXPECT_EQ(lua.run("return table.concat({[2^31 - 1] = 'z'}, ',', 2^31 - 1, 2^31 - 1)"), "z");
  EXPECT_EQ(lua.run("unpack({}, -2^31, 2^31 - 1)"), "error: test:1: too many results to unpack");
}

}  // namespace
}  // namespace perigee::test
