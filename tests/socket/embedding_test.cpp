#include <gtest/gtest.h>

#include <csignal>
#include <future>

#include "base/text.h"
#include "perigee/server.h"
#include "support/socket_client.h"

namespace perigee::test {
namespace {

TEST(Embedding, ServersShareNothing) {
  Server first;
  Server second;
  EXPECT_EQ(SocketClient(first.port()).run("SET k 1"), "OK");
  EXPECT_EQ(first.execute({"GET", "k"}).text, "1");
  EXPECT_TRUE(second.execute({"GET", "k"}).is_null());

  first.freeze_clock();
  first.set_clock(std::chrono::system_clock::time_point(std::chrono::seconds(1000)));
  EXPECT_EQ(first.execute({"TIME"}).to_string(), R"(["1000", "0"])");
  EXPECT_NE(second.execute({"TIME"}).elements.at(0).text, "1000");
}

TEST(Embedding, OneServerFollowsAnotherWithoutAFork) {
  Server primary;
  primary.execute({"SET", "synced", "1"});
  Server replica({"--replicaof", "127.0.0.1", std::to_string(primary.port())});
  EXPECT_EQ(primary.execute({"WAIT", "1", "0"}).to_string(), "1");
  primary.execute({"SET", "streamed", "2"});
  EXPECT_EQ(primary.execute({"WAIT", "1", "0"}).to_string(), "1");
  EXPECT_EQ(replica.execute({"MGET", "synced", "streamed"}).to_string(), R"(["1", "2"])");
  EXPECT_NE(primary.execute({"INFO", "stats"}).text.find("total_forks:0"), std::string::npos);
}

TEST(Embedding, LeavesSignalsToItsHost) {
  const Server server;
  for (const int signal : {SIGTERM, SIGINT, SIGPIPE, SIGALRM, SIGCHLD}) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    EXPECT_TRUE(action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) << signal;
  }
}

TEST(Embedding, TheClockEndsAnotherThreadsWait) {
  Server server;
  server.freeze_clock();
  auto popped = std::async(std::launch::async, [&] { return server.execute({"BLPOP", "queue", "3600"}); });
  SocketClient observer(server.port());
  ASSERT_TRUE(eventually([&] { return observer.run("INFO clients").find("blocked_clients:1") != std::string::npos; }));
  server.advance_clock(std::chrono::hours(1));
  EXPECT_TRUE(popped.get().is_null());
}

TEST(Embedding, StoppingFreesThePortAndEndsCalls) {
  Server server;
  SocketClient client(server.port());
  EXPECT_EQ(client.run("PING"), "PONG");
  EXPECT_THROW(Server({"--port", concat(server.port())}), std::runtime_error);
  server.stop();
  EXPECT_EQ(client.receive_text(), "(closed)");
  EXPECT_THROW(server.execute({"PING"}), std::runtime_error);
  EXPECT_EQ(Server({"--port", concat(server.port())}).execute({"PING"}).text, "PONG");
}

TEST(Embedding, TestCommandsExistOnlyInTestMode) {
  Server server({"--test-mode", "no", "--save", ""});
  EXPECT_TRUE(server.execute({"TEST", "FREEZE"}).text.starts_with("ERR unknown command"));
  EXPECT_THROW(server.freeze_clock(), std::runtime_error);
}

TEST(Embedding, ASeedMakesChanceAndOrderRepeat) {
  const auto history = [](const std::string& seed) {
    Server server;
    server.execute({"MSET", "a", "1", "b", "2", "c", "3"});
    server.execute({"TEST", "SEED", seed});
    server.execute({"EVAL", "for i = 1, 300 do redis.call('SADD', 's', 'm' .. i) redis.call('SET', i, 1) end", "0"});
    std::string replies;
    for (const char* line : {"KEYS *", "SMEMBERS s", "SPOP s", "RANDOMKEY", "EVAL 'return math.random(1e9)' 0"}) {
      replies += server.execute(split_words(line).value()).to_string();
    }
    return replies;
  };
  EXPECT_EQ(history("1"), history("1"));
  EXPECT_NE(history("1"), history("2"));
}

TEST(Embedding, AnInjectedDropClosesTheConnectionBeforeTheCommandRuns) {
  Server server;
  server.execute({"TEST", "DROP", "INCR", "1"});
  EXPECT_EQ(SocketClient(server.port()).run("INCR n"), "(closed)");
  EXPECT_EQ(SocketClient(server.port()).run("INCR n"), "1");
}

}  // namespace
}  // namespace perigee::test
