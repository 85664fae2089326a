#include <algorithm>
#include <vector>

#include "fuzz/targets.h"
#include "resp/request_parser.h"

namespace perigee::test {
namespace {

struct ParsedStream {
  std::vector<std::vector<std::string>> requests;
  size_t consumed = 0;
  std::string error;

  bool operator==(const ParsedStream&) const = default;
};

// Delivers the stream `piece` bytes at a time, each time in a new block of the exact size, as a growing buffer might.
ParsedStream parse_in_pieces(std::string_view stream, size_t piece, const RequestParser::Limits& limits) {
  RequestParser parser;
  ParsedStream parsed;
  for (size_t received = 0; parsed.error.empty();) {
    const std::vector<char> block(stream.begin() + parsed.consumed, stream.begin() + received);
    std::vector<std::string_view> words;
    const auto [status, size] = parser.parse({block.data(), block.size()}, limits, words);
    require_property(status == RequestParser::Status::kComplete || words.empty(), "words from an unfinished request");
    if (status == RequestParser::Status::kComplete) {
      require_property(size > 0 && size <= block.size(), "a request of an impossible size");
      parsed.requests.emplace_back(words.begin(), words.end());
      parsed.consumed += size;
      parser.release_words();
    } else if (status == RequestParser::Status::kMalformed) {
      parsed.error = parser.error();
      require_property(parsed.error.starts_with("ERR Protocol error: "), "an error without its prefix");
    } else {
      require_property(parser.awaited() == 0 || parser.awaited() > block.size(), "waiting for bytes that are there");
      if (received == stream.size()) break;
      received = std::min(received + piece, stream.size());
    }
  }
  return parsed;
}

}  // namespace

// A client's bytes mean the same however the network divides them.
void fuzz_resp(std::string_view input) {
  constexpr RequestParser::Limits kLimits[] = {{}, {.longest_bulk = 1 << 20, .authenticated = false}};
  for (const RequestParser::Limits& limits : kLimits) {
    const ParsedStream whole = parse_in_pieces(input, input.size(), limits);
    require_property(parse_in_pieces(input, 1 + input.size() % 7, limits) == whole, "pieces differ from the whole");
  }
}

}  // namespace perigee::test
