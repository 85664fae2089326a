#include <gtest/gtest.h>

#include "base/text.h"
#include "perigee/server.h"
#include "support/socket_client.h"

namespace perigee::test {
namespace {

int64_t info_number(Server& server, const std::string& field) {
  const std::string info = server.execute({"INFO"}).text;
  return std::stoll(info.substr(info.find("\n" + field + ":") + field.size() + 2));
}

std::string repeated(const std::string& text, size_t times) {
  std::string all;
  for (size_t i = 0; i < times; ++i) all += text;
  return all;
}

TEST(Connection, TakesInputAByteAtATime) {
  const Server server;
  SocketClient client(server.port());
  for (const char byte : SocketClient::encode_command({"SET", "k", "v"}) + "GET k\r\n") client.send_raw({&byte, 1});
  EXPECT_EQ(client.receive_text(), "OK");
  EXPECT_EQ(client.receive_text(), "\"v\"");
}

TEST(Connection, LongStringsKeepTheirPlaceInAPipeline) {
  const Server server;
  SocketClient client(server.port());
  // The longest is more than a socket takes at once, and the equal ones are overwritten where they lie.
  std::vector<std::string> values;
  for (const size_t size : {40'000, 40'000, 39'999, 30'000'000, 1'000'000, 1'000'001, 5})
    values.push_back(repeated(concat(values.size(), "bcdefg"), size / 7 + 1).substr(0, size));
  for (const std::string& value : values) {
    client.send({"SET", "k", value});
    client.send_raw("GET k\r\nCLIENT REPLY SKIP\r\nGET k\r\nMULTI\r\nGET k\r\nEXEC\r\n");
  }
  for (const std::string& value : values) {
    EXPECT_EQ(client.receive_text(), "OK");
    EXPECT_TRUE(client.receive().value().text == value) << value.size();
    EXPECT_EQ(client.receive_text(), "OK");
    EXPECT_EQ(client.receive_text(), "QUEUED");
    EXPECT_TRUE(client.receive().value().elements.at(0).text == value) << value.size();
  }
}

TEST(Connection, MalformedInputClosesOnlyItsOwnConnection) {
  const Server server;
  SocketClient bystander(server.port());
  SocketClient client(server.port());
  client.send_raw("INCR n\r\n*1\r\n$x\r\nINCR n\r\n");
  EXPECT_EQ(client.receive_text(), "1");
  EXPECT_EQ(client.receive_text(), "-ERR Protocol error: invalid bulk length");
  EXPECT_EQ(client.receive_text(), "(closed)");
  EXPECT_EQ(bystander.run("GET n"), "\"1\"");
}

TEST(Connection, AnEndlessLineIsRefusedEarly) {
  const Server server;
  const std::string cases[][2] = {
      {"", "inline request"}, {"*", "mbulk count string"}, {"*1\r\n$", "bulk count string"}};
  for (const auto& [opening, kind] : cases) {
    SocketClient client(server.port());
    client.send_raw(opening + std::string(66'000, '1'));
    EXPECT_EQ(client.receive_text(), "-ERR Protocol error: too big " + kind);
  }
}

TEST(Connection, AnHttpRequestIsDropped) {
  Server server({"--loglevel", "nothing"});
  SocketClient client(server.port());
  client.send_raw("POST / HTTP/1.1\r\nHost: localhost\r\n\r\nSET k v\r\n");
  EXPECT_EQ(client.receive_text(), "(closed)");
  EXPECT_TRUE(server.execute({"GET", "k"}).is_null());
}

TEST(Connection, ADeclaredLengthAllocatesNothing) {
  Server server;
  SocketClient client(server.port());
  const std::string id = client.run("CLIENT ID");
  const int64_t received = info_number(server, "total_net_input_bytes");
  client.send_raw("*2000000000\r\n$500000000\r\nx");
  ASSERT_TRUE(eventually([&] { return info_number(server, "total_net_input_bytes") > received; }));
  const std::string clients = server.execute({"CLIENT", "LIST", "ID", id}).text;
  EXPECT_LT(std::stoll(clients.substr(clients.find("tot-mem=") + 8)), 200'000) << clients;
}

TEST(Connection, AClientThatHasFinishedSendingStillGetsItsReplies) {
  const Server server;
  SocketClient client(server.port());
  client.send_raw(repeated("INCR n\r\n", 5000));
  client.finish_sending();
  for (int i = 1; i <= 5000; ++i) ASSERT_EQ(client.receive_text(), concat(i));
  EXPECT_EQ(client.receive_text(), "(closed)");
}

TEST(Connection, ALongPipelineWrittenBeforeAnyReadCompletes) {
  constexpr int kCommands = 200'000;
  Server server;
  server.execute({"SET", "k", std::string(100, 'v')});
  SocketClient client(server.port());
  ASSERT_TRUE(client.send_raw(repeated(SocketClient::encode_command({"GET", "k"}), kCommands) + "PING\r\n"));
  for (int i = 0; i < kCommands; ++i) ASSERT_EQ(client.receive().value().text.size(), 100U);
  EXPECT_EQ(client.receive_text(), "PONG");
}

TEST(Connection, AClientThatNeverReadsHoldsLittleAndOthersAreServed) {
  Server server;
  server.execute({"SET", "k", std::string(1 << 20, 'v')});
  SocketClient greedy(server.port());
  const std::string requests = repeated("GET k\r\n", 5000);
  greedy.send_raw(requests);
  ASSERT_TRUE(eventually([&] { return info_number(server, "total_net_input_bytes") == std::ssize(requests); }));
  for (int i = 0; i < 100; ++i) ASSERT_EQ(SocketClient(server.port()).run("PING"), "PONG");
  // The kernel's buffers take a few of the replies.
  EXPECT_LT(info_number(server, "keyspace_hits"), 50);
  EXPECT_LT(info_number(server, "used_memory"), 10 << 20);
}

TEST(Connection, ALongPipelineDoesNotStarveOthers) {
  Server server;
  SocketClient hog(server.port());
  SocketClient other(server.port());
  // The pipeline waits behind the pop, so that all of it is in the server before any of it runs.
  const std::string pipeline = "BLPOP go 0\r\n" + repeated("INCR n\r\n", 30'000);
  hog.send_raw(pipeline);
  ASSERT_TRUE(eventually([&] { return info_number(server, "total_net_input_bytes") == std::ssize(pipeline); }));
  other.send_raw("RPUSH go 1\r\n" + repeated("PING\r\n", 20'000) + "GET n\r\n");
  for (int i = 0; i <= 20'000; ++i) other.receive();
  const Response seen = other.receive().value();
  ASSERT_FALSE(seen.is_null());
  EXPECT_LT(std::stoi(seen.text), 30'000);
}

TEST(Connection, InputThatPilesUpClosesTheClient) {
  Server server({"--client-query-buffer-limit", "1mb", "--loglevel", "nothing"});
  for (const char* opening : {"BLPOP none 0\r\n", "MULTI\r\n"}) {
    SocketClient client(server.port());
    client.send_raw(opening + repeated("SET k " + std::string(1000, 'v') + "\r\n", 3000));
    while (client.receive()) {
    }
  }
  EXPECT_EQ(info_number(server, "client_query_buffer_limit_disconnections"), 2);
}

TEST(Connection, ListenersThatNeverReadAreClosed) {
  for (const char* command : {"SUBSCRIBE news", "MONITOR"}) {
    Server server({"--client-output-buffer-limit", "pubsub 1mb 0 0", "--loglevel", "nothing"});
    SocketClient listener(server.port());
    listener.run(command);
    EXPECT_TRUE(eventually([&] {
      server.execute({"PUBLISH", "news", std::string(200'000, 'x')});
      return info_number(server, "client_output_buffer_limit_disconnections") == 1;
    })) << command;
  }
}

TEST(Connection, AReplyPastTheLimitBecomesAnError) {
  const Server server({"--reply-size-limit", "1mb"});
  SocketClient client(server.port());
  client.run("SADD s " + std::string(1000, 'm'));
  EXPECT_EQ(client.run("SRANDMEMBER s -2000000000"), "-ERR reply is larger than reply-size-limit");
  EXPECT_EQ(client.run("SCARD s"), "1");
}

TEST(Connection, WritesThatRepeatAValueWithoutEndCloseTheClient) {
  const std::string requests[] = {
      "MULTI\r\n" + repeated("GETEX k\r\n", 500) + "EXEC\r\n",
      "MULTI\r\n" + repeated("EVAL \"return {map = {k = redis.call('GET', 'k')}}\" 0\r\n", 500) + "EXEC\r\n",
      "HGETEX h FIELDS 500" + repeated(" f", 500) + "\r\n",
      "SORT l" + repeated(" GET k*", 500) + "\r\n",
  };
  Server server({"--reply-size-limit", "1mb", "--loglevel", "nothing"});
  server.execute({"MSET", "k", std::string(100'000, 'v'), "k1", std::string(100'000, 'v')});
  server.execute({"HSET", "h", "f", std::string(100'000, 'v')});
  server.execute({"RPUSH", "l", "1"});
  for (const std::string& request : requests) {
    SocketClient client(server.port());
    client.send_raw(request);
    client.finish_sending();
    while (const auto reply = client.receive()) ASSERT_TRUE(reply->elements.empty()) << request.substr(0, 20);
  }
  EXPECT_EQ(server.execute({"DBSIZE"}).integer, 4);
}

TEST(Connection, APopOfAllTheDataIsNeverCutShort) {
  Server server({"--reply-size-limit", "1mb"});
  for (int i = 0; i < 80; ++i) server.execute({"RPUSH", "l", std::string(100'000, 'v')});
  SocketClient client(server.port());
  client.send({"LPOP", "l", "80"});
  EXPECT_EQ(client.receive().value().elements.size(), 80);
}

TEST(Connection, ABlockedClientThatLeavesTakesNothing) {
  Server server;
  {
    const SocketClient client(server.port());
    client.send({"BLPOP", "queue", "0"});
    ASSERT_TRUE(eventually([&] { return info_number(server, "blocked_clients") == 1; }));
  }
  ASSERT_TRUE(eventually([&] { return info_number(server, "blocked_clients") == 0; }));
  server.execute({"RPUSH", "queue", "job"});
  EXPECT_EQ(server.execute({"LLEN", "queue"}).integer, 1);
}

TEST(Connection, CommandsBehindABlockedOneRunWhenItTimesOut) {
  const Server server;
  SocketClient client(server.port());
  client.send_raw("BLPOP queue 0.01\r\nPING\r\n");
  EXPECT_EQ(client.receive_text(), "nil");
  EXPECT_EQ(client.receive_text(), "PONG");
}

TEST(Connection, MaxclientsAndTimeoutAreKept) {
  const Server server({"--maxclients", "2", "--timeout", "1"});
  SocketClient subscriber(server.port());
  subscriber.run("SUBSCRIBE news");
  SocketClient idle(server.port());
  EXPECT_EQ(SocketClient(server.port()).receive_text(), "-ERR max number of clients reached");
  EXPECT_EQ(idle.receive_text(), "(closed)");
  EXPECT_EQ(subscriber.run("PING"), R"(["pong", ""])");
}

}  // namespace
}  // namespace perigee::test
