// What must hold for every write command, tried on generated sequences of them.

#include <gtest/gtest.h>

#include <set>

#include "base/text.h"
#include "resp/response_parser.h"
#include "support/state_dump.h"
#include "support/write_generator.h"

namespace perigee::test {
namespace {

// Runs the commands in ARGV, each after its length. Then it fails.
constexpr std::string_view kWriteThenFail = R"lua(
  redis.rollback_on_error()
  local at = 1
  while at <= #ARGV do
    redis.pcall(unpack(ARGV, at + 1, at + ARGV[at]))
    at = at + ARGV[at] + 1
  end
  error('undo it all')
)lua";

std::string shown_commands(const std::vector<std::vector<std::string>>& commands) {
  std::string text;
  for (const auto& command : commands) {
    std::string line;
    for (const auto& word : command) line += word.substr(0, 20) + " ";
    text += line.substr(0, 200) + "\n";
  }
  return text;
}

// The totals that are kept up as changes happen must be those that a recount gives.
void expect_totals_add_up(const Store& store) {
  for (int index = 0; index < WriteGenerator::kDatabases; ++index) {
    const Keyspace& keyspace = store.database(index).keyspace();
    size_t bytes = keyspace.table().bytes();
    size_t expiring = 0;
    size_t volatile_keys = 0;
    keyspace.table().for_each([&](const Entry* entry) {
      bytes += entry->bytes();
      expiring += entry->has_expiry() ? 1 : 0;
      volatile_keys += entry->is_volatile() ? 1 : 0;
    });
    ASSERT_EQ(std::tuple(keyspace.bytes(), keyspace.expiring(), keyspace.table().marked()),
              std::tuple(bytes, expiring, volatile_keys));
  }
}

// Unlike TestEngine::advance(), this leaves keys that are due for commands to find.
void let_time_pass(TestEngine& server, int64_t milliseconds) {
  server.engine().clock.set_us(server.engine().clock.now_us() + milliseconds * 1000);
}

// By way of a transaction, in which nothing blocks.
void run_write(TestEngine& server, const std::vector<std::string>& command) {
  server.call({"MULTI"});
  server.call(command);
  server.call({"EXEC"});
}

class WriteProperty : public testing::TestWithParam<uint64_t> {};

TEST_P(WriteProperty, RollbackLeavesNoTrace) {
  TestEngine server({"--notify-keyspace-events", "KA"});
  FeedStream& feed = server.engine().store.feed.log();
  server.engine().store.feed.set_attached(ChangeFeed::kLog, true);
  server.run("PSUBSCRIBE *", 2);
  WriteGenerator generator(GetParam(), server.engine().clock);
  for (int round = 0; round < 60; ++round) {
    std::vector<std::vector<std::string>> commands;
    std::vector<std::string> eval = {"EVAL", std::string(kWriteThenFail), "0"};
    for (int i = 0; i < 25; ++i) {
      const auto& command = commands.emplace_back(generator.next());
      eval.push_back(concat(command.size()));
      eval.insert(eval.end(), command.begin(), command.end());
    }
    const std::string before = dump_state(server, Likeness::kExact);
    const size_t keys_before = server.engine().store.key_count();
    const uint64_t feed_before = feed.position();
    server.run("", 2);

    // Every other script also meets keys and fields that are due.
    const int64_t step = round % 2 * 100;
    let_time_pass(server, step);
    ASSERT_NE(server.call(eval).text.find("undo it all"), std::string::npos);
    let_time_pass(server, -step);

    ASSERT_EQ(server.engine().store.key_count(), keys_before) << shown_commands(commands);
    ASSERT_EQ(first_difference(before, dump_state(server, Likeness::kExact)), "") << shown_commands(commands);
    ASSERT_EQ(feed.position(), feed_before) << shown_commands(commands);
    ASSERT_EQ(server.run("", 2), "(none)") << shown_commands(commands);
    ASSERT_NO_FATAL_FAILURE(expect_totals_add_up(server.engine().store)) << shown_commands(commands);

    for (const auto& command : commands) run_write(server, command);
    let_time_pass(server, 20);
  }
}

TEST_P(WriteProperty, TheFeedRebuildsTheData) {
  TestEngine server;
  TestEngine copy;
  copy.engine().random = Random(GetParam());
  LocalClient replay(copy.engine(), Session::Role::kReplay);
  FeedStream& feed = server.engine().store.feed.log();
  server.engine().store.feed.set_attached(ChangeFeed::kLog, true);
  WriteGenerator generator(GetParam(), server.engine().clock);
  for (int round = 0; round < 40; ++round) {
    std::vector<std::vector<std::string>> commands;
    for (int i = 0; i < 40; ++i) {
      run_write(server, commands.emplace_back(generator.next()));
      let_time_pass(server, 1);
    }
    const std::string expected = dump_state(server);

    // Late, as a replica or a restart would be.
    copy.engine().clock = server.engine().clock;
    std::string_view unread = feed.committed();
    while (const auto effect = take_response(unread)) {
      std::vector<std::string_view> words;
      for (const Response& word : effect->elements) words.emplace_back(word.text);
      replay.send(words);
      ASSERT_FALSE(replay.receive().value().is_error()) << effect->to_string();
    }
    feed.consume(feed.committed().size());
    ASSERT_EQ(first_difference(expected, dump_state(copy)), "") << shown_commands(commands);
    ASSERT_NO_FATAL_FAILURE(expect_totals_add_up(server.engine().store)) << shown_commands(commands);
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, WriteProperty, testing::Range<uint64_t>(1, 5));

// The properties mean nothing for a command that the generator never gets to change anything.
TEST(WriteGenerator, ExercisesEveryWriteCommand) {
  TestEngine server;
  std::set<std::string_view> idle;
  for (const CommandEntry& command : server.engine().commands.all()) {
    // MIGRATE needs a second server, and has tests of its own.
    if (command.is(kWrite) && !command.is(kNoScript) && command.name != "migrate") idle.insert(command.name);
  }
  ASSERT_TRUE(idle.contains("set"));
  WriteGenerator generator(1, server.engine().clock);
  for (int i = 0; i < 30'000 && !idle.empty(); ++i) {
    const auto command = generator.next();
    const uint64_t changes = server.engine().store.changes;
    run_write(server, command);
    const std::vector<std::string_view> argv(command.begin(), command.end());
    if (server.engine().store.changes != changes) idle.erase(server.engine().commands.resolve(argv)->name);
    let_time_pass(server, 1);
  }
  EXPECT_EQ(idle, std::set<std::string_view>()) << "these need a template in tests/writes/ that changes something";
}

}  // namespace
}  // namespace perigee::test
