#include "resp/request_parser.h"

#include <gtest/gtest.h>

#include "base/text.h"
#include "support/socket_client.h"

namespace perigee::test {
namespace {

// What the parser makes of `stream` when it arrives `step` bytes at a time, each time at a new address.
std::string parse_in_steps(std::string_view stream, size_t step, RequestParser::Limits limits = {}) {
  RequestParser parser;
  std::string held;
  std::string result;
  for (size_t at = 0; at < stream.size(); at += step) {
    held = concat(held, stream.substr(at, step));
    while (true) {
      std::vector<std::string_view> words;
      const auto [status, size] = parser.parse(held, limits, words);
      if (status == RequestParser::Status::kMalformed) return result + parser.error();
      if (status == RequestParser::Status::kIncomplete) break;
      for (const auto word : words) result += quote(word);
      result += ";";
      held.erase(0, size);
    }
  }
  return result;
}

TEST(RequestParser, InputMayBeSplitAtAnyByte) {
  const std::string long_word(123, 'x');
  const std::string stream = SocketClient::encode_command({"SET", "", long_word, "a\r\nb, then more"}) +
                             "GET 'k 1'\r\n\n*0\r\n*-1\r\n" + SocketClient::encode_command({"PING"});
  for (size_t step = 1; step <= stream.size(); ++step) {
    ASSERT_EQ(parse_in_steps(stream, step),
              concat(R"("SET""")", quote(long_word), R"("a\r\nb, then more";"GET""k 1";;;;"PING";)"))
        << step;
  }
}

TEST(RequestParser, FaultsGetRedisErrors) {
  const std::string endless(70'000, '1');
  const std::pair<std::string, std::string_view> cases[] = {
      {"*x\r\n", "invalid multibulk length"},          {"*01\r\n", "invalid multibulk length"},
      {"*2147483648\r\n", "invalid multibulk length"}, {"*1\r\n:1\r\n", "expected '$', got ':'"},
      {"*1\r\n$-1\r\n", "invalid bulk length"},        {"*1\r\n$536870913\r\n", "invalid bulk length"},
      {"GET \"a\r\n", "unbalanced quotes in request"}, {endless, "too big inline request"},
      {"*" + endless, "too big mbulk count string"},   {"*1\r\n$" + endless, "too big bulk count string"},
  };
  for (const auto& [input, reason] : cases)
    EXPECT_EQ(parse_in_steps(input, 4096), concat("ERR Protocol error: ", reason));
  EXPECT_EQ(parse_in_steps("*11\r\n", 9, {.authenticated = false}),
            "ERR Protocol error: unauthenticated multibulk length");
  EXPECT_EQ(parse_in_steps("*1\r\n$16385\r\n", 9, {.authenticated = false}),
            "ERR Protocol error: unauthenticated bulk length");
}

}  // namespace
}  // namespace perigee::test
