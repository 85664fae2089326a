// Replays tests/transcripts/*.txt in process. A transcript is made of these lines:
//
//   == a title          begins a case, on a new server
//   # a comment
//   > GET key           a command; the next line is all that the client then receives, as TestEngine::run() gives it
//   2> BLPOP key 0      the same for another client; with no command, only what it has received meanwhile
//   @advance 1500       moves the clock by milliseconds
//   @feed               the next line is what the change feed has carried since the last @feed
//
// An expected line that ends in "..." need only begin the reply.

#include <gtest/gtest.h>

#include "base/text.h"
#include "resp/response_parser.h"
#include "support/data_files.h"
#include "support/test_engine.h"

namespace perigee::test {
namespace {

std::string take_feed(Engine& engine) {
  FeedStream& stream = engine.store.feed.log();
  std::string shown;
  std::string_view unread = stream.committed();
  while (const auto command = take_response(unread)) {
    if (command->elements[0].text == "SELECT") continue;
    shown += shown.empty() ? "" : " ;";
    for (const Response& word : command->elements) shown += (shown.empty() ? "" : " ") + word.text;
  }
  stream.consume(stream.committed().size());
  return shown.empty() ? "(none)" : shown;
}

// Nothing for a line that expects nothing.
std::optional<std::string> play_line(TestEngine& server, std::string_view line) {
  if (line == "@feed") return take_feed(server.engine());
  if (line.starts_with("@advance ")) {
    server.advance(parse_integer(line.substr(9)).value());
    return std::nullopt;
  }
  const size_t prompt = line.find('>');
  return server.run(line.substr(prompt + 1),
                    prompt == 0 ? 1 : static_cast<int>(parse_integer(line.substr(0, prompt)).value()));
}

class Transcript : public testing::TestWithParam<std::string> {};

TEST_P(Transcript, Matches) {
  const std::string text = read_whole_file(GetParam());
  const auto lines = split(text, '\n');
  std::unique_ptr<TestEngine> server;
  for (size_t i = 0; i < lines.size(); ++i) {
    const std::string_view line = lines[i];
    if (line.empty() || line[0] == '#') continue;
    if (line.starts_with("== ")) {
      server = std::make_unique<TestEngine>();
      server->engine().store.feed.set_attached(ChangeFeed::kLog, true);
      continue;
    }
    ASSERT_TRUE(server) << "a transcript begins with a title";
    const auto actual = play_line(*server, line);
    if (!actual) continue;
    const std::string_view expected = lines.at(++i);
    if (expected.ends_with("...") ? actual->starts_with(expected.substr(0, expected.size() - 3)) : *actual == expected)
      continue;
    ADD_FAILURE_AT(GetParam().c_str(), static_cast<int>(i))
        << line << "\nexpected: " << expected << "\n  actual: " << *actual;
  }
  EXPECT_TRUE(server) << "it has no case";
}

INSTANTIATE_TEST_SUITE_P(Commands, Transcript, testing::ValuesIn(data_files("transcripts")), [](const auto& path) {
  const std::string name = path.param.substr(path.param.rfind('/') + 1);
  return name.substr(0, name.find('.'));
});

}  // namespace
}  // namespace perigee::test
