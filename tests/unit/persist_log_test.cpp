// Reading the log: cut, damaged, or written by others.

#include <gtest/gtest.h>

#include "persist/log/command_reader.h"
#include "persist/log/manifest.h"
#include "resp/encode.h"
#include "support/simulated_disk.h"

namespace perigee::test {
namespace {

const std::string kManifestPath = "appendonlydir/appendonly.aof.manifest";
const std::string kFirstIncrement = "appendonlydir/appendonly.aof.1.incr.aof";

// Commands, with ';' between them.
std::string logged(std::string_view lines) {
  Buffer bytes;
  for (const auto line : split(lines, ';')) {
    const auto words = split_words(line).value_or(std::vector<std::string>());
    resp::append_command(bytes, std::vector<std::string_view>(words.begin(), words.end()));
  }
  return std::string(bytes.view());
}

SimulatedDisk::Image log_image(const std::string& bytes) {
  return {{kManifestPath, "file appendonly.aof.1.incr.aof seq 1 type i\n"}, {kFirstIncrement, bytes}};
}

// Each unit adds to one list.
struct SampleLog {
  SampleLog() {
    const std::string holds_commands = quote(logged("DEL l;DEL l"));
    for (const std::string& unit : {logged("RPUSH l one"), "#TS:1\r\n" + logged("MULTI;RPUSH l 2;RPUSH l 3;EXEC"),
                                    logged("RPUSH l " + holds_commands), logged("RPUSH l a-longer-last-element")}) {
      ends.push_back((bytes += unit).size());
    }
  }

  size_t elements_within(size_t size) const {
    constexpr size_t kElements[] = {0, 1, 3, 4, 5};
    return kElements[std::upper_bound(ends.begin(), ends.end(), size) - ends.begin()];
  }

  std::string bytes;
  std::vector<size_t> ends;
};

size_t count_logged_commands(TestEngine& server, std::string_view bytes) {
  MemorySource source(bytes);
  CommandReader reader(server.engine().commands, source, 0);
  size_t count = 0;
  while (const size_t more = reader.next().size()) count += more;
  return count;
}

TEST(LogReading, ACutAtAnyByteLeavesTheWholeUnits) {
  TestEngine server;
  const SampleLog log;
  for (size_t size = 0; size <= log.bytes.size(); ++size) {
    for (const size_t zeros : {0, 100}) {
      const std::string cut = log.bytes.substr(0, size) + std::string(zeros, '\0');
      ASSERT_EQ(count_logged_commands(server, cut), log.elements_within(size)) << size;
    }
  }
}

TEST(LogReading, ACutIsRepairedBeforeNewWritesFollow) {
  const SampleLog log;
  for (size_t size = 0; size <= log.bytes.size(); size += 11) {
    SimulatedDisk disk(log_image(log.bytes.substr(0, size)));
    disk.boot()->run("RPUSH l later");
    ASSERT_EQ(disk.boot()->run("LLEN l"), concat(log.elements_within(size) + 1)) << size;
  }
}

TEST(LogReading, AWrongByteNeverSilentlyDropsLaterCommands) {
  TestEngine server;
  const std::string body = logged("MULTI;SET key " + std::string(100, 'v') + ";INCR n;EXEC;SET a 0123456789;DEL b");
  for (size_t at = 0; at < body.size(); ++at) {
    for (const char wrong : std::string_view("9*$#\r\nx\0", 8)) {
      std::string bytes = body + logged("DEL c");
      bytes[at] = wrong;
      try {
        ASSERT_EQ(count_logged_commands(server, bytes), 5) << quote(bytes);
      } catch (const LogDamage&) {
        ASSERT_NE(body[at], wrong);
      }
    }
  }
}

TEST(LogReading, AUnitMayBeLargerThanAnyBuffer) {
  TestEngine server;
  std::string bytes = logged("MULTI;SET big " + std::string(300'000, 'v'));
  for (int i = 0; i < 10'000; ++i) bytes += "*2\r\n$4\r\nINCR\r\n$1\r\nn\r\n";
  EXPECT_EQ(count_logged_commands(server, bytes), 0);
  EXPECT_EQ(count_logged_commands(server, bytes + logged("EXEC")), 10'001);
}

TEST(LogReading, DamageStopsStartUpAndChangesNothing) {
  const std::string first = logged("SET a 1");
  const std::string two_files = "file appendonly.aof.1.incr.aof seq 1 type i\nfile next seq 2 type i\n";
  const std::pair<SimulatedDisk::Image, std::string> cases[] = {
      {log_image(first + "junk" + first), "1.incr.aof: at offset 27, a command should begin here"},
      {log_image(first + logged("JSON.SET a . 1")), "at offset 27, Perigee cannot replay the command \"JSON.SET\""},
      {log_image(first + logged("CONFIG SET save 1")), "at offset 27, Perigee cannot replay the command \"CONFIG\""},
      {log_image(first + logged("SELECT 99")), "at offset 27, SELECT fails: ERR DB index is out of range"},
      {log_image(first + logged("QUIT")), "at offset 27, a command ends the connection"},
      {log_image(first + logged("EXEC")), "at offset 27, MULTI and EXEC do not pair up"},
      {{{kManifestPath, two_files}, {kFirstIncrement, first + "*"}, {"appendonlydir/next", first}},
       "at offset 27, it is cut off, although the log goes on in appendonlydir/next"},
      {{{kManifestPath, two_files}, {kFirstIncrement, first}}, "appendonlydir/next: No such file"},
      {{{kManifestPath, "file base seq 1 type b"}, {"appendonlydir/base", first + "*"}}, "base is cut off"},
      {{{kManifestPath, "file base.rdb seq 1 type b"}, {"appendonlydir/base.rdb", ""}}, "base is empty"},
      {{{kManifestPath, "\nfile ../other seq 1 type i"}}, "manifest is damaged at line 2: `file` is a path"},
      {{{kManifestPath, ""}, {kFirstIncrement, first}}, "no manifest lists it"},
  };
  for (const auto& [image, expected] : cases) {
    SimulatedDisk disk(image);
    try {
      disk.boot();
      ADD_FAILURE() << "started despite: " << expected;
    } catch (const std::runtime_error& error) {
      EXPECT_NE(std::string(error.what()).find(expected), std::string::npos) << error.what();
    }
    EXPECT_EQ(disk.after_kill(), image) << expected;
  }
  EXPECT_THROW(SimulatedDisk(log_image(first + "*")).boot({"--aof-load-truncated", "no"}), std::runtime_error);
}

TEST(LogReading, ASingleFileLogIsConverted) {
  SimulatedDisk source;
  const auto server = source.boot();
  server->run("SET a 1");
  server->run("SAVE");
  const std::string old_log = source.after_kill().at("dump.rdb") + logged("INCR a");
  SimulatedDisk disk({{"appendonly.aof", old_log}});
  disk.boot()->run("INCR a");
  EXPECT_EQ(disk.boot()->run("GET a"), "\"3\"");
  EXPECT_EQ(disk.after_kill().at("appendonly.aof.kept-1"), old_log);
}

TEST(LogReading, AManifestOfALaterFormatIsRefused) {
  EXPECT_TRUE(Manifest::parse("# perigee format 1\n").is_ours);
  EXPECT_THROW(Manifest::parse("# perigee format 2\n"), std::runtime_error);
}

TEST(LogReading, AManifestKeepsOddNames) {
  const std::string text =
      "file \"my \\\"log\\\".2.base.rdb\" seq 2 type b\nfile plain seq 3 type i\n# perigee format 1\n"
      "# perigee snapshot \"id\" base 2 incr 3 bytes 40 ahead yes\n";
  EXPECT_EQ(Manifest::parse(text).to_text(), text);
  EXPECT_EQ(Manifest::parse("\xEF\xBB\xBF# note\r\n\r\ntype i startoffset 0 seq 7 file a\r\n").increment_sequence(), 7);
}

}  // namespace
}  // namespace perigee::test
