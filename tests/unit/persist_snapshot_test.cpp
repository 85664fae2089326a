// What is written can be read back, now and by every later version.

#include <gtest/gtest.h>

#include "base/digest.h"
#include "persist/rdb/crc64.h"
#include "persist/rdb/snapshot.h"
#include "support/data_files.h"
#include "support/paths.h"
#include "support/simulated_disk.h"
#include "support/state_dump.h"
#include "support/write_generator.h"

namespace perigee::test {
namespace {

std::string snapshot_bytes(TestEngine& server) {
  Buffer bytes;
  BufferSink sink(bytes);
  write_snapshot(server.engine(), sink, {{{"note", "kept"}}});
  return std::string(bytes.view());
}

StagedData staged_from(TestEngine& server, std::string_view bytes) {
  MemorySource source(bytes);
  return read_snapshot(server.engine().store, source);
}

TEST(Crc64, IsRedissForAnyLengthAndDivision) {
  EXPECT_EQ(crc64("123456789"), 0xe9c6d914c4b8d9ca);
  Random random(1);
  std::string bytes;
  uint64_t byte_by_byte = 0;
  while (bytes.size() < 300) {
    bytes += static_cast<char>(random.next());
    byte_by_byte = crc64(bytes.substr(bytes.size() - 1), byte_by_byte);
    const size_t division = random.below(bytes.size());
    ASSERT_EQ(crc64(bytes.substr(division), crc64(bytes.substr(0, division))), byte_by_byte) << bytes.size();
  }
}

class PersistenceProperty : public testing::TestWithParam<uint64_t> {};

TEST_P(PersistenceProperty, TheLogAndTheSnapshotEachGiveTheLiveState) {
  SimulatedDisk disk;
  const auto server = disk.boot();
  WriteGenerator generator(GetParam(), server->engine().clock);
  for (int round = 0; round < 12; ++round) {
    for (int i = 0; i < 120; ++i) {
      // In a transaction, nothing blocks.
      if (i % 3 == 0) server->call({"MULTI"});
      server->call(generator.next());
      if (i % 3 == 2) server->call({"EXEC"});
      if (i == 59 && round % 3 == 0) server->call({"BGREWRITEAOF"});
      server->engine().clock.set_us(server->engine().clock.now_us() + 1000);
    }
    const auto log = disk.after_kill();
    ASSERT_EQ(server->run("SAVE"), "OK");
    const SimulatedDisk::Image snapshot{{"dump.rdb", disk.after_kill().at("dump.rdb")}};
    const std::string expected = dump_state(*server);
    for (const auto& image : {log, snapshot}) {
      SimulatedDisk other(image);
      const auto copy = other.boot();
      copy->engine().clock = server->engine().clock;
      ASSERT_EQ(first_difference(expected, dump_state(*copy)), "") << "round " << round << ", " << image.size();
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, PersistenceProperty, testing::Range<uint64_t>(1, 4));

TEST(Snapshot, ValuesLargerThanTheBuffersSurvive) {
  TestEngine server;
  Random random(1);
  std::string noise;
  while (noise.size() < 600'000) noise += integer_text(random.next());
  server.call({"MSET", "noise", noise, "even", std::string(600'000, 'x'), noise.substr(0, 70'000), "long key"});
  const std::string bytes = snapshot_bytes(server);
  EXPECT_LT(bytes.size(), 1'300'000);

  TestEngine copy;
  copy.run("SET stale 1");
  StagedData staged = staged_from(copy, bytes + "what follows");
  EXPECT_EQ(std::tuple(staged.size, staged.aux.at("note")), std::tuple(bytes.size(), "kept"));
  EXPECT_EQ(copy.run("KEYS *"), "[\"stale\"]");
  install_snapshot(copy.engine(), std::move(staged));
  EXPECT_TRUE(dump_state(copy) == dump_state(server));
}

TEST(Snapshot, AnyCutOrWrongByteIsRefused) {
  TestEngine server;
  const std::string bytes = read_whole_file(tests_path("fixtures/format-1/dump.rdb"));
  ASSERT_GT(staged_from(server, bytes).keys, 5);
  for (size_t at = 0; at < bytes.size(); ++at) {
    std::string wrong = bytes;
    wrong[at] = static_cast<char>(wrong[at] ^ 0x10);
    ASSERT_THROW(staged_from(server, wrong), rdb::FormatError) << at;
    ASSERT_THROW(staged_from(server, bytes.substr(0, at)), rdb::FormatError) << at;
  }
}

TEST(Snapshot, ARefusalSaysWhy) {
  TestEngine server;
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"PK\x03\x04 a zip file", "at offset 9, this is not an RDB file"},
      {"REDIS0015\xff", "at offset 9, Perigee cannot read version REDIS0015"},
      {"REDIS0010\xfe\x10", "at offset 11, it uses database 16, but `databases` is 16"},
      {"REDIS0010\x07\x03\"k\n",
       R"(at offset 14, key "\"k\n": its type belongs to a module, and Perigee has no modules)"},
      {"REDIS0010\x02\x01k\x01\x01m\x02\x01k\x01\x01m\xff", "at offset 22, key \"k\" has come twice"},
      {"REDIS0010\xfe\x01\xfb\x81\x7f\xff\xff\xff\xff\xff\xff\xff\x01", "at offset 22, the input ends too soon"},
  };
  for (const auto& [bytes, expected] : cases) {
    try {
      staged_from(server, bytes);
      ADD_FAILURE() << "loaded despite: " << expected;
    } catch (const rdb::FormatError& error) {
      EXPECT_EQ(error.what(), expected);
    }
  }
}

TEST(Snapshot, KeysThatExpiredMeanwhileAreNotLoaded) {
  SimulatedDisk disk;
  const auto server = disk.boot({"--appendonly", "no"});
  server->engine().clock.set_us(1'000'000);
  for (const auto* line : {"SET brief 1 EX 1", "SET lasting 1", "SAVE"}) server->run(line);
  EXPECT_EQ(SimulatedDisk(disk.after_kill()).boot()->run("DBSIZE"), "1");
}

// The folder was written by the first version, from the commands beside it. Never write it again.
TEST(Snapshot, FilesOfTheFirstFormatStillLoad) {
  TestEngine expected;
  const std::string commands = read_whole_file(tests_path("fixtures/format-1/commands.txt"));
  for (const auto line : split(commands, '\n')) {
    if (!line.starts_with('#')) expected.run(line);
  }
  const SimulatedDisk::Image snapshot{{"dump.rdb", read_whole_file(tests_path("fixtures/format-1/dump.rdb"))}};
  SimulatedDisk::Image folder = snapshot;
  for (const std::string& path : data_files("fixtures/format-1/appendonlydir")) {
    folder[path.substr(path.rfind("appendonlydir"))] = read_whole_file(path);
  }
  for (const auto& [image, appendonly] : {std::pair(snapshot, "yes"), {folder, "yes"}, {folder, "no"}}) {
    SimulatedDisk disk(image);
    const auto server = disk.boot({"--appendonly", appendonly});
    EXPECT_EQ(first_difference(dump_state(expected), dump_state(*server)), "");
    EXPECT_EQ(server->run("FCALL early 0") + server->run("FCALL late 0"), "12");
    for (const auto* source : {"return 3", "return 4"}) {
      EXPECT_EQ("return " + server->run("EVALSHA " + sha1_hex(source) + " 0"), source);
    }
  }
}

}  // namespace
}  // namespace perigee::test
