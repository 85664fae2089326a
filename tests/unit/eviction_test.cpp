#include <gtest/gtest.h>

#include "base/text.h"
#include "engine/memory_limit.h"
#include "support/test_engine.h"

namespace perigee::test {
namespace {

constexpr int kKeysOfEachKind = 500;

// Fills a server with keys that are `kept` (in use, expiring late) and others that are `spare`, and `plain` ones that
// never expire. Then it takes away the room for 300 keys.
class FullServer {
 public:
  explicit FullServer(const std::string& policy) : server({"--maxmemory-policy", policy}) {
    const std::string value(900, 'x');
    for (int i = 0; i < kKeysOfEachKind; ++i) {
      server.call({"SET", concat("plain", i), value});
      server.call({"SET", concat("spare", i), value, "EX", "1000"});
      server.call({"SET", concat("kept", i), value, "EX", "2000"});
    }
    server.advance(10'000);
    for (int i = 0; i < kKeysOfEachKind; ++i) server.call({"GET", concat("kept", i)});
    MemoryLimit& limit = server.engine().memory_limit();
    limit.measure();
    limit.most_bytes = static_cast<int64_t>(limit.used()) - 300 * 1024;
    limit.apply_settings();
    while (limit.enforce()) {
    }
  }

  int lost(const std::string& kind) {
    return kKeysOfEachKind - static_cast<int>(server.call({"KEYS", kind + "*"}).elements.size());
  }

  TestEngine server;
};

TEST(Eviction, EachPolicyChoosesItsOwnVictims) {
  for (const std::string policy : {"allkeys-lru", "allkeys-lfu", "allkeys-random", "volatile-lru", "volatile-lfu",
                                   "volatile-ttl", "volatile-random"}) {
    FullServer eviction(policy);
    SCOPED_TRACE(policy);
    EXPECT_NEAR(eviction.lost("plain") + eviction.lost("spare") + eviction.lost("kept"), 300, 5);
    EXPECT_EQ(eviction.lost("plain") == 0, policy.starts_with("volatile"));
    EXPECT_EQ(eviction.lost("kept") > 20, policy.ends_with("random"));
    EXPECT_EQ(eviction.server.run("SET one more"), "OK");
  }
}

TEST(Eviction, WithNoPolicyOnlyWritesThatNeedMemoryAreRefused) {
  FullServer eviction("noeviction");
  TestEngine& server = eviction.server;
  EXPECT_EQ(server.run("SET one more"), "-OOM command not allowed when used memory > 'maxmemory'.");
  EXPECT_EQ(server.run("DEL kept0"), "1");
  EXPECT_EQ(server.run("DBSIZE"), concat(3 * kKeysOfEachKind - 1));
  server.run("FLUSHALL");
  EXPECT_EQ(server.run("SET one more"), "OK");
}

}  // namespace
}  // namespace perigee::test
