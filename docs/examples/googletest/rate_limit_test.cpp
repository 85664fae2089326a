// A 60-second rate-limit window, tested without sleeping. Code under test can also connect to server.port().

#include <gtest/gtest.h>
#include <perigee/server.h>

using namespace std::chrono_literals;

constexpr const char* kAllow = R"lua(
  local calls = redis.call('INCR', KEYS[1])
  if calls == 1 then redis.call('EXPIRE', KEYS[1], 60) end
  return calls <= tonumber(ARGV[1])
)lua";

TEST(RateLimit, TheWindowReopensAfterExactlyAMinute) {
  perigee::Server server;
  server.freeze_clock();
  const auto allow = [&] { return server.execute({"EVAL", kAllow, "1", "limit:ada", "1"}).integer == 1; };

  EXPECT_TRUE(allow());
  server.advance_clock(59'999ms);
  EXPECT_FALSE(allow());
  server.advance_clock(1ms);
  EXPECT_TRUE(allow());
}
