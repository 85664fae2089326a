// What transcripts cannot show of sets and streams: chance, large collections, and a Redis primary's commands.

#include <gtest/gtest.h>

#include <map>

#include "base/text.h"
#include "engine/session.h"
#include "support/test_engine.h"

namespace perigee::test {
namespace {

void fill_set(TestEngine& server, const std::string& key, int first, int count) {
  std::vector<std::string> command{"SADD", key};
  for (int i = first; i < first + count; ++i) command.push_back(concat("m", i));
  server.call(command);
}

std::map<std::string, int> tally_members(const Response& reply) {
  std::map<std::string, int> counts;
  for (const Response& member : reply.elements) ++counts[member.text];
  return counts;
}

TEST(RandomMembers, AreDistinctOrEvenlyRepeated) {
  for (const int size : {20, 600}) {
    TestEngine server;
    fill_set(server, "set", 0, size);
    server.run("ZUNIONSTORE zset 1 set");
    for (const auto& [command, key] : {std::pair("SRANDMEMBER", "set"), std::pair("ZRANDMEMBER", "zset")}) {
      for (const int count : {1, size / 9, size / 2, size + 1}) {
        EXPECT_EQ(tally_members(server.call({command, key, concat(count)})).size(), std::min(count, size));
      }
      const auto counts = tally_members(server.call({command, key, concat(-size * 20)}));
      const auto is_usual = [](const auto& tally) { return tally.second > 2 && tally.second < 50; };
      EXPECT_EQ(std::count_if(counts.begin(), counts.end(), is_usual), size) << command;
    }
  }
}

TEST(SetAlgebra, CountsLargeSets) {
  TestEngine server;
  fill_set(server, "a", 0, 1'500);
  fill_set(server, "b", 1'000, 1'500);
  fill_set(server, "c", 0, 3);
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"SINTERCARD 2 a b", "500"},           {"SINTERCARD 2 a b LIMIT 70", "70"},
      {"SINTERCARD 2 a b LIMIT 900", "500"}, {"SDIFFSTORE d a b", "1000"},
      {"SDIFFSTORE d a c c b c", "997"},     {"SUNIONSTORE d a b c", "2500"},
      {"ZUNIONSTORE z 2 a b", "2500"},       {"ZCOUNT z 2 2", "500"},
      {"ZREMRANGEBYRANK z 0 -1", "2500"},    {"EXISTS z", "0"}};
  for (const auto& [command, expected] : cases) EXPECT_EQ(server.run(command), expected) << command;
}

TEST(StreamReplication, TakesWhatARedisPrimarySends) {
  TestEngine server;
  LocalClient primary(server.engine(), Session::Role::kPrimary);
  for (const std::string_view line :
       {"xadd s 1-1 a b", "xadd s keepref maxlen = 2 limit 3 2-0 a b", "xadd s idmp producer 7 3-0 a b",
        "xadd s idmpauto producer 4-0 a b", "xgroup create s g 0",
        "XCLAIM s g ann 0 4-0 TIME 1800000000000 RETRYCOUNT 3 FORCE JUSTID LASTID 4-0", "xtrim s minid = 3-0"}) {
    primary.send(split(line, ' '));
  }
  EXPECT_EQ(server.run("XLEN s"), "2");
  server.advance(100'000'000'005);
  EXPECT_EQ(server.run("XPENDING s g - + 9"), R"([["4-0", "ann", 5, 3]])");
}

}  // namespace
}  // namespace perigee::test
