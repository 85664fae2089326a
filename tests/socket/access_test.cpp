#include <gtest/gtest.h>

#include "base/text.h"
#include "engine/text_file.h"
#include "perigee/server.h"
#include "support/scratch_folder.h"
#include "support/socket_client.h"

namespace perigee::test {
namespace {

constexpr std::string_view kWrongPassword = "-WRONGPASS invalid username-password pair or user is disabled.";

TEST(Access, APasswordIsNeededUntilItIsGivenAndAgainAfterReset) {
  Server server({"--requirepass", "hunter2"});
  SocketClient client(server.port());
  const std::string_view steps[][2] = {
      {"SET k v", "-NOAUTH Authentication required."},
      {"AUTH hunter", kWrongPassword},
      {"AUTH hunter2", "OK"},
      {"SET k v", "OK"},
      {"RESET", "RESET"},
      {"GET k", "-NOAUTH Authentication required."},
      {"QUIT", "OK"},
  };
  for (const auto& [command, reply] : steps) EXPECT_EQ(client.run(command), reply);
  EXPECT_EQ(client.receive_text(), "(closed)");
}

TEST(Access, AStrangerMaySendOnlySmallRequests) {
  const Server server({"--requirepass", "hunter2"});
  for (const auto& [request, kind] : {std::pair("*11\r\n", "multibulk"), {"*2\r\n$4\r\nAUTH\r\n$16385\r\n", "bulk"}}) {
    SocketClient stranger(server.port());
    stranger.send_raw(request);
    EXPECT_EQ(stranger.receive_text(), concat("-ERR Protocol error: unauthenticated ", kind, " length"));
    EXPECT_EQ(stranger.receive_text(), "(closed)");
  }
  SocketClient client(server.port());
  client.send_raw("AUTH hunter2\r\n" + SocketClient::encode_command({"SET", "k", std::string(20'000, 'v')}));
  for (int i = 0; i < 2; ++i) EXPECT_EQ(client.receive_text(), "OK");
}

TEST(Access, RulesHoldInsideScriptsFunctionsAndTransactions) {
  Server server;
  SocketClient(server.port())
      .run("ACL SETUSER app on nopass +@scripting +@transaction +get +publish ~own:* &own '(+set ~out:*)'");
  server.execute({"FUNCTION", "LOAD",
                  "#!lua name=lib\nredis.register_function('f', function(_, words) return "
                  "redis.call(unpack(words)) end)"});
  SocketClient client(server.port());
  ASSERT_EQ(client.run("AUTH app any"), "OK");
  const std::pair<std::string, bool> calls[] = {
      {"GET own:1", true},    {"GET other", false},     {"DEL own:1", false},        {"SET out:1 v", true},
      {"SET own:1 v", false}, {"PUBLISH own hi", true}, {"PUBLISH other hi", false},
  };
  for (const auto& [call, is_allowed] : calls) {
    SCOPED_TRACE(call);
    for (const std::string runner : {"", "EVAL 'return redis.call(unpack(ARGV))' 0 ", "FCALL f 0 "}) {
      EXPECT_EQ(client.run(runner + call).starts_with('-'), !is_allowed) << runner;
    }
    client.run("MULTI");
    client.run(call);
    EXPECT_EQ(client.run("EXEC").starts_with("-EXECABORT"), !is_allowed);
    EXPECT_EQ(SocketClient(server.port()).run("ACL DRYRUN app " + call) == "OK", is_allowed);
  }
  EXPECT_EQ(server.execute({"KEYS", "*"}).to_string(), R"(["out:1"])");
  EXPECT_NE(server.execute({"ACL", "LOG"}).to_string().find(R"("context", "lua")"), std::string::npos);
}

TEST(Access, NoClientCanChooseWhereTheServerWrites) {
  const ScratchFolder folder;
  const std::string config = folder.path() + "/server.conf";
  replace_text_file(config, "");
  {
    const Server server({config, "--dir", folder.path()});
    SocketClient client(server.port());
    for (const std::string name : {"dir", "dbfilename", "appenddirname", "appendfilename", "logfile", "aclfile",
                                   "unixsocket", "include", "enable-protected-configs"}) {
      EXPECT_TRUE(client.run("CONFIG SET " + name + " yes").starts_with("-ERR")) << name;
    }
    ASSERT_EQ(client.run(R"(CONFIG SET tls-ciphers "a\"\ndbfilename planted")"), "OK");
    ASSERT_EQ(client.run("CONFIG REWRITE"), "OK");
  }
  EXPECT_EQ(Server({config}).execute({"CONFIG", "GET", "dbfilename"}).elements.at(1).text, "dump.rdb");
}

TEST(Access, PasswordsAreAbsentFromTheLogSlowlogMonitorAndAclLog) {
  const ScratchFolder folder;
  const std::string log = folder.path() + "/log";
  Server server({"--slowlog-log-slower-than", "0", "--loglevel", "debug", "--logfile", log});
  SocketClient monitor(server.port());
  SocketClient client(server.port());
  monitor.run("MONITOR");
  for (const auto* command : {"ACL SETUSER app on >hunter2 +@all", "CONFIG SET hz 5 RequirePass hunter2",
                              "CONFIG SET requirepas hunter2", "AUTH hunter2", "AUTH app hunter2x",
                              "HELLO 2 AUTH app hunter2", "MULTI", "AUTH app hunter2", "EXEC", "ECHO last"}) {
    client.run(command);
  }
  std::string seen = client.run("SLOWLOG GET -1") + client.run("ACL LOG") + client.run("ACL LIST");
  for (std::string line; line.find("last") == std::string::npos && line != "(closed)"; seen += line)
    line = monitor.receive_text();
  seen += read_text_file(log);
  EXPECT_NE(seen.find(R"x("AUTH" "(redacted)")x"), std::string::npos);
  EXPECT_EQ(seen.find("hunter2"), std::string::npos) << seen;
}

TEST(Access, TheAclFileIsLoadedWholeOrNotAtAll) {
  const ScratchFolder folder;
  const std::string path = folder.path() + "/users.acl";
  replace_text_file(path, "\xEF\xBB\xBF# People\r\nUSER ann on >a +get ~*\r\n\r\n  user\tbob on >b (+ping  ~x)\r\n");
  Server server({"--dir", folder.path(), "--aclfile", "users.acl", "--requirepass", "root"});
  SocketClient ann(server.port());
  SocketClient bob(server.port());
  EXPECT_EQ(ann.run("PING"), "-NOAUTH Authentication required.");
  EXPECT_EQ(ann.run("AUTH ann a"), "OK");
  EXPECT_EQ(bob.run("AUTH bob b"), "OK");
  EXPECT_EQ(bob.run("PING"), "PONG");

  replace_text_file(path, "user ann on +set ~*\nuser eve +nope\n");
  EXPECT_EQ(server.execute({"ACL", "LOAD"}).text,
            "ERR users.acl:2: Error in ACL SETUSER modifier '+nope': Unknown command or category name in ACL. WARNING: "
            "ACL errors detected, no change to the previously active ACL rules was performed");
  EXPECT_EQ(ann.run("GET k"), "nil");

  replace_text_file(path, "user ann on +set ~*\n");
  EXPECT_EQ(server.execute({"ACL", "LOAD"}).text, "OK");
  EXPECT_EQ(ann.run("SET k v"), "OK");
  EXPECT_EQ(ann.run("GET k"), "-NOPERM User ann has no permissions to run the 'get' command");
  EXPECT_EQ(bob.receive_text(), "(closed)");
}

TEST(Access, SavedUsersSurviveARestart) {
  const ScratchFolder folder;
  const std::string path = folder.path() + "/users.acl";
  replace_text_file(path, "");
  Server first({"--aclfile", path});
  first.execute({"ACL", "SETUSER", "app", "on", ">pw", "~a\"b", "%R~*", "%W~*", "+@read", "(+select|1 &c)"});
  EXPECT_EQ(first.execute({"ACL", "SAVE"}).text, "OK");
  Server second({"--aclfile", path});
  EXPECT_EQ(second.execute({"ACL", "LIST"}).to_string(), first.execute({"ACL", "LIST"}).to_string());
  EXPECT_EQ(SocketClient(second.port()).run("AUTH app pw"), "OK");
  EXPECT_THROW(Server({"--aclfile", path + ".absent"}), std::runtime_error);
}

TEST(Access, RulesCoverCommandsThatAreRegisteredAtStartUp) {
  Server server({"--user", "app", "on", "nopass", "+@all", "-@admin", "--user", "ops", "on", "nopass", "+@admin"});
  SocketClient client(server.port());
  client.run("AUTH app x");
  EXPECT_TRUE(client.run("TEST FREEZE").starts_with("-NOPERM"));
  client.run("AUTH ops x");
  EXPECT_FALSE(client.run("TEST FREEZE").starts_with("-"));
}

}  // namespace
}  // namespace perigee::test
