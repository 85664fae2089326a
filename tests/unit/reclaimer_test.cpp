#include <gtest/gtest.h>

#include "support/socket_client.h"
#include "support/test_engine.h"

namespace perigee::test {
namespace {

// A large value of each type that has a block for each member, a long list, and many small keys.
void fill_for_reclaiming(TestEngine& server) {
  const Response reply = server.call({"EVAL", R"(for i = 1, 6000 do
    local name = 'a member with a long name ' .. i
    redis.call('SADD', 'set', name) redis.call('ZADD', 'zset', i, name) redis.call('HSET', 'hash', name, i)
    redis.call('RPUSH', 'list', name) redis.call('SET', i, name)
  end
  redis.call('HEXPIRE', 'hash', 100, 'FIELDS', 1, 'a member with a long name 1'))",
                                      "0"});
  ASSERT_FALSE(reply.is_error()) << reply.text;
}

TEST(Reclaimer, LargeValuesAndKeyspacesAreFreedInSlices) {
  TestEngine server;
  Reclaimer& reclaimer = server.engine().store.reclaimer;
  for (const auto& [command, objects] : {std::pair("DEL set zset hash", 3), {"FLUSHALL ASYNC", 6004}}) {
    fill_for_reclaiming(server);
    reclaimer.reset_freed_objects();
    server.run(command);
    EXPECT_EQ(reclaimer.pending_objects(), objects);
    int slices = 1;
    while (reclaimer.run(1)) ++slices;
    EXPECT_GT(slices, 10);
    EXPECT_EQ(reclaimer.pending_objects(), 0);
    EXPECT_EQ(reclaimer.freed_objects(), objects);
  }
}

TEST(Reclaimer, GarbageDoesNotPileUpWhileNoSliceCanRun) {
  TestEngine server;
  fill_for_reclaiming(server);
  for (int i = 0; i < 20; ++i) server.run("COPY set copy REPLACE");
  EXPECT_TRUE(eventually([&] { return server.engine().store.reclaimer.pending_objects() <= 4; }));
}

}  // namespace
}  // namespace perigee::test
