#include <gtest/gtest.h>

#include "base/text.h"
#include "script/lib/libraries.h"
#include "support/bare_lua.h"
#include "support/data_files.h"
#include "support/paths.h"

namespace perigee::test {
namespace {

// Each line is an expression and what Redis 8.8 makes of it.
TEST(LuaLibraries, GiveWhatRedisGives) {
  constexpr std::string_view kArrow = " ==> ";
  const std::string evaluate = read_whole_file(tests_path("lua/evaluate.lua"));
  BareLua lua;
  for (const std::string& file : data_files("lua/cases")) {
    const std::string cases = read_whole_file(file);
    for (const std::string_view line : split(cases, '\n')) {
      if (line.empty()) continue;
      const size_t arrow = line.find(kArrow);
      EXPECT_EQ(lua.run(evaluate, {line.substr(0, arrow)}), line.substr(arrow + kArrow.size())) << line;
    }
  }
}

TEST(LuaLibraries, AgreeWithStockLuaOnGeneratedInput) {
  constexpr std::pair<std::string_view, std::string_view> kRoundsOfChecks[] = {
      {"patterns", "4000"}, {"byte_classes", "600"},    {"unpack", "1000"},
      {"tonumber", "3000"}, {"tostring", "10000"},      {"format", "4000"},
      {"sort", "400"},      {"table_functions", "600"}, {"decoded_tables", "300"},
  };
  const std::string source = read_whole_file(tests_path("lua/agree_with_stock.lua"));
  for (const auto& [check, rounds] : kRoundsOfChecks) {
    EXPECT_EQ(BareLua().run(source, {check, "2027", rounds}), "agreed") << check;
  }
}

TEST(LuaLibraries, JsonSettingsLastForOneRun) {
  BareLua lua;
  EXPECT_EQ(lua.run("cjson.encode_number_precision(3) return cjson.encode(math.pi)"), "3.14");
  EXPECT_EQ(lua.run("return cjson.encode(math.pi)"), "3.1415926535898");
}

TEST(LuaLibraries, ACodecFromNewKeepsItsSettingsForItsHolder) {
  BareLua lua;
  lua.run("kept = cjson.new() kept.encode_number_precision(3)");
  EXPECT_EQ(lua.run("return kept.encode(math.pi)"), "3.14");
}

TEST(LuaLibraries, TheArrayMetatableCarriesNothingToTheNextRun) {
  constexpr std::string_view kCountVisits = R"(
    cjson.decode_array_with_array_mt(true)
    local metatable = getmetatable(cjson.decode('[]'))
    metatable.visits = (metatable.visits or 0) + 1
    return metatable.visits)";
  BareLua lua;
  lua.run(kCountVisits);
  EXPECT_EQ(lua.run(kCountVisits), "1");
}

TEST(LuaLibraries, ARandomSeedLastsForOneRun) {
  BareLua lua;
  const std::string seeded = lua.run("math.randomseed(1) return math.random()");
  lua.run("math.randomseed(1)");
  const std::string unseeded = lua.run("return math.random()");
  EXPECT_NE(unseeded, seeded);
  EXPECT_NE(lua.run("return math.random()"), unseeded);
}

TEST(LuaLibraries, UnseededRunsRepeatOnlyWhenTheHostSeedsThem) {
  const auto two_runs = [](bool seeded) {
    BareLua lua;
    Random source(42);
    if (seeded) script::seed_math_random(lua.state(), source);
    const std::string first = lua.run("return math.random()");
    return first + lua.run("return math.random()");
  };
  EXPECT_EQ(two_runs(true), two_runs(true));
  EXPECT_NE(two_runs(false), two_runs(false));
}

// Redis overflows on both, and gives -1842382255 and -128.
TEST(LuaLibraries, WideRangesAndWideIntegersDoNotOverflow) {
  BareLua lua;
  EXPECT_EQ(lua.run("math.randomseed(-1) math.random() math.random() return math.random(-2^30, 2^30 + 5)"),
            "-305101390");
  EXPECT_EQ(lua.run("return struct.unpack('i9', struct.pack('i9', 128))"), "128");
}

}  // namespace
}  // namespace perigee::test
