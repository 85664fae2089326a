#include "resp/request_parser.h"

#include "base/bytes.h"
#include "base/text.h"

namespace perigee {
namespace {

constexpr size_t kLongestLine = 64 * 1024;
constexpr int64_t kMostElementsFromStranger = 10;
constexpr int64_t kLongestBulkFromStranger = 16 * 1024;

}  // namespace

RequestParser::Status RequestParser::refuse(std::string_view reason) {
  error_ = concat("ERR Protocol error: ", reason);
  scanned_ = 0;
  return Status::kMalformed;
}

// Nearly every length has one or two digits.
inline RequestParser::Header RequestParser::read_header(std::string_view input, size_t at, char type) {
  if (input.size() - at >= 5 && input[at] == type) {
    const unsigned first = static_cast<unsigned char>(input[at + 1]) - '0';
    const unsigned second = static_cast<unsigned char>(input[at + 2]) - '0';
    if (first <= 9 && input[at + 2] == '\r') return {Status::kComplete, first, at + 4};
    if (first - 1 <= 8 && second <= 9 && input[at + 3] == '\r') return {Status::kComplete, first * 10 + second, at + 5};
  }
  return read_unusual_header(input, at, type);
}

RequestParser::Header RequestParser::read_unusual_header(std::string_view input, size_t at, char type) {
  const bool array = type == '*';
  const size_t line_end = input.find('\r', at);
  if (line_end == std::string_view::npos && input.size() - at > kLongestLine) {
    return {refuse(array ? "too big mbulk count string" : "too big bulk count string")};
  }
  if (line_end == std::string_view::npos || line_end + 1 == input.size()) return {Status::kIncomplete};
  if (input[at] != type) return {refuse(concat("expected '$', got '", input.substr(at, 1), "'"))};
  const auto number = parse_integer(input.substr(at + 1, line_end - at - 1));
  if (!number || (array ? *number > INT32_MAX : *number < 0)) {
    return {refuse(array ? "invalid multibulk length" : "invalid bulk length")};
  }
  return {Status::kComplete, *number, line_end + 2};
}

// Goes on from where the last call stopped, and appends the elements that it passes.
inline RequestParser::Result RequestParser::parse_array(std::string_view input, const Limits& limits,
                                                        std::vector<std::string_view>& words) {
  size_t at = scanned_;
  int64_t left = elements_left_;
  if (at == 0) {
    const Header array = read_header(input, 0, '*');
    if (array.status != Status::kComplete) return {array.status};
    if (!limits.authenticated && array.number > kMostElementsFromStranger) {
      return {refuse("unauthenticated multibulk length")};
    }
    at = array.end;
    left = array.number;
  }
  for (; left > 0; --left) {
    const Header bulk = read_header(input, at, '$');
    if (bulk.status == Status::kMalformed) return {bulk.status};
    if (bulk.status == Status::kIncomplete) break;
    if (bulk.number > limits.longest_bulk) return {refuse("invalid bulk length")};
    if (!limits.authenticated && bulk.number > kLongestBulkFromStranger) return {refuse("unauthenticated bulk length")};
    const auto size = static_cast<size_t>(bulk.number);
    if (bulk.end + size + 2 > input.size()) {
      awaited_ = bulk.end + size + 2;
      break;
    }
    words.emplace_back(input.data() + bulk.end, size);
    at = bulk.end + size + 2;
  }
  scanned_ = left > 0 ? at : 0;
  elements_left_ = left;
  return left > 0 ? Result{Status::kIncomplete} : Result{Status::kComplete, at};
}

RequestParser::Result RequestParser::parse(std::string_view input, const Limits& limits,
                                           std::vector<std::string_view>& words) {
  awaited_ = 0;
  if (input.empty()) return {Status::kIncomplete};
  if (input[0] != '*') return parse_inline(input, words);
  const size_t words_before = words.size();
  while (true) {
    const bool resumed = scanned_ != 0;
    const Result result = parse_array(input, limits, words);
    if (result.status == Status::kComplete && !resumed) return result;
    words.resize(words_before);
    if (result.status != Status::kComplete) return result;
    // The input may have moved since its first elements were passed, so a resumed array is read once more, whole.
  }
}

RequestParser::Result RequestParser::parse_inline(std::string_view input, std::vector<std::string_view>& words) {
  const size_t line_end = input.substr(0, kLongestLine + 1).find('\n');
  if (line_end == std::string_view::npos) {
    return {input.size() > kLongestLine ? refuse("too big inline request") : Status::kIncomplete};
  }
  auto line = split_words(input.substr(0, line_end));
  if (!line) return {refuse("unbalanced quotes in request")};
  for (const auto& word : inline_words_.emplace_front(std::move(*line))) words.emplace_back(word);
  return {Status::kComplete, line_end + 1};
}

}  // namespace perigee
