// Crashes and failures at every step that touches the disk.

#include <gtest/gtest.h>

#include <atomic>
#include <thread>

#include "persist/persistence.h"
#include "support/simulated_disk.h"

namespace perigee::test {
namespace {

const LogWriter& log_of(TestEngine& server) { return server.core().persistence().log(); }

bool replies_are_held(TestEngine& server, int client = 1) {
  return server.core().persistence().holds_replies(server.client(client).session());
}

// False if the log fails instead.
bool await_acknowledgement(TestEngine& server) {
  while (replies_are_held(server) && !log_of(server).failure()) {
    std::this_thread::yield();
    server.engine().end_turn();
  }
  return !replies_are_held(server);
}

// Each state in which a crash could leave the disk, with the last transaction that had been acknowledged by then.
using Crashes = std::map<SimulatedDisk::Image, int64_t>;

// Four runs of a server, with every kind of change to its files, and a numbered transaction after each.
class EventfulLife {
 public:
  // With no failing step, it may crash at any. Otherwise it may after each event from then on.
  EventfulLife(Crashes& crashes, std::optional<int> failing_step) : crashes_(crashes) {
    disk_.fail_when([this, failing_step](const std::string& /*step*/) {
      if (!failing_step || steps == *failing_step + 1) note_crashes();
      return steps++ == failing_step;
    });
    live({"", "SAVE", "BGREWRITEAOF", "BGSAVE", "SHUTDOWN"});
    live({"CONFIG SET appendonly no", "SAVE", "CONFIG SET appendonly yes", "BGREWRITEAOF"});
    live({"CONFIG SET appendonly no", "SHUTDOWN"});
    live({""});
  }

  int steps = 0;
  std::atomic<int64_t> acknowledged = 0;

 private:
  void live(std::initializer_list<std::string_view> events) {
    std::unique_ptr<TestEngine> server;
    if (BackgroundJob::attempt([&] { server = disk_.boot({"--appendfsync", "always"}); })) return;
    for (const auto event : events) {
      if (event == "SHUTDOWN") {
        server->engine().shut_down({});
      } else {
        server->run(event);
        transact(*server);
      }
      note_crashes();
    }
  }

  void transact(TestEngine& server) {
    for (const auto* line : {"MULTI", "INCR count", "RPUSH items x"}) server.run(line);
    const Response reply = server.call({"EXEC"});
    const bool is_promised = await_acknowledgement(server) && log_of(server).state() == LogWriter::State::kLive;
    if (is_promised && !reply.is_error()) acknowledged = reply.elements.at(0).integer;
  }

  void note_crashes() {
    for (const auto& image : {disk_.after_kill(), disk_.after_power_loss()}) {
      int64_t& promised = crashes_[image];
      promised = std::max<int64_t>(promised, acknowledged);
    }
  }

  Crashes& crashes_;
  SimulatedDisk disk_;
};

TEST(DiskFaults, NoCrashOrFailureAtAnyStepLosesWhatWasAcknowledged) {
  Crashes crashes;
  const EventfulLife untroubled(crashes, std::nullopt);
  ASSERT_EQ(untroubled.acknowledged, 10);
  for (int step = 0; step < untroubled.steps; ++step) ASSERT_GE(EventfulLife(crashes, step).acknowledged, 4) << step;
  for (const auto& [image, acknowledged] : crashes) {
    SimulatedDisk disk(image);
    std::unique_ptr<TestEngine> server;
    ASSERT_NO_THROW(server = disk.boot()) << testing::PrintToString(image);
    const int64_t count = server->call({"INCRBY", "count", "0"}).integer;
    ASSERT_GE(count, acknowledged) << testing::PrintToString(image);
    ASSERT_EQ(server->call({"LLEN", "items"}).integer, count) << testing::PrintToString(image);
  }
}

TEST(DiskFaults, AFailedWriteHoldsItsReplyAndRefusesOthersUntilARetryWorks) {
  SimulatedDisk disk;
  const auto server = disk.boot();
  server->run("SET brief 1 PX 10");
  disk.fail_when([](const std::string& step) { return step.starts_with("write"); });
  server->run("SET key taken");
  EXPECT_TRUE(replies_are_held(*server));
  EXPECT_EQ(server->run("SET key refused", 2), "-MISCONF Errors writing to the AOF file: Input/output error");
  server->engine().clock.set_us((TestEngine::kStartMs + 10) * 1000);
  EXPECT_EQ(server->run("GET brief", 2), "nil");
  EXPECT_FALSE(replies_are_held(*server, 2));

  disk.fail_when({});
  server->engine().tick();
  EXPECT_FALSE(replies_are_held(*server));
  EXPECT_EQ(server->run("APPEND key !", 2), "6");
  EXPECT_EQ(SimulatedDisk(disk.after_kill()).boot()->run("GET key"), "\"taken!\"");
}

TEST(DiskFaults, UnderAlwaysOneSyncOffTheExecutorReleasesAWholeTurn) {
  SimulatedDisk disk;
  const auto server = disk.boot({"--appendfsync", "always"});
  std::vector<std::thread::id> syncers;
  disk.fail_when([&](const std::string& step) {
    if (step.starts_with("sync")) syncers.push_back(std::this_thread::get_id());
    return false;
  });
  for (int client = 5; client > 0; --client) server->client(client).send(as_argv({"INCR", "count"}));
  EXPECT_TRUE(replies_are_held(*server));
  ASSERT_TRUE(await_acknowledgement(*server));
  EXPECT_EQ(log_of(*server).synced_position(), server->client().session().log_position);
  ASSERT_EQ(syncers.size(), 1);
  EXPECT_NE(syncers[0], std::this_thread::get_id());
  EXPECT_EQ(SimulatedDisk(disk.after_power_loss()).boot()->run("GET count"), "\"5\"");
}

TEST(DiskFaults, AFailedSaveLeavesTheOldSnapshotAndShowsInInfo) {
  SimulatedDisk disk;
  const auto server = disk.boot({"--appendonly", "no"});
  server->run("SAVE");
  const auto before = disk.after_kill();
  server->run("SET key value");
  for (const std::string failing : {"create temp", "write temp", "sync temp", "rename dump.rdb"}) {
    disk.fail_when([failing](const std::string& step) { return step.starts_with(failing); });
    EXPECT_TRUE(server->call({"SAVE"}).is_error()) << failing;
    EXPECT_EQ(disk.after_kill(), before) << failing;
    EXPECT_NE(server->run("INFO persistence").find("rdb_last_bgsave_status:err"), std::string::npos) << failing;
  }
}

TEST(DiskFaults, WhatWasSavedOutlivesALossOfPowerThoughTheLogIsNeverSynced) {
  SimulatedDisk disk;
  const auto server = disk.boot({"--appendfsync", "no"});
  server->run("SET key saved");
  ASSERT_EQ(server->run("SAVE"), "OK");
  EXPECT_EQ(SimulatedDisk(disk.after_power_loss()).boot()->run("GET key"), "\"saved\"");
}

TEST(DiskFaults, TheOldLogStandsUntilARestartedOneIsWhole) {
  SimulatedDisk disk;
  const auto server = disk.boot();
  server->run("SET old 1");
  install_snapshot(server->engine(), {});
  server->core().persistence().restart_log();
  disk.fail_when([](const std::string& step) { return step.ends_with("base.rdb"); });
  server->run("SET new 1");
  EXPECT_EQ(SimulatedDisk(disk.after_kill()).boot()->run("KEYS *"), "[\"old\"]");
  disk.fail_when({});
  server->run("BGREWRITEAOF");
  EXPECT_EQ(SimulatedDisk(disk.after_power_loss()).boot()->run("KEYS *"), "[\"new\"]");
}

}  // namespace
}  // namespace perigee::test
