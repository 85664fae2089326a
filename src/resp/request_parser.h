#pragma once

#include <cstdint>
#include <forward_list>
#include <string>
#include <string_view>
#include <vector>

namespace perigee {

// Splits a stream of bytes into commands, either arrays of bulk strings or inline lines. It copies nothing from an
// array, allocates nothing for a declared length, and takes linear time however the input is divided.
class RequestParser {
 public:
  enum class Status : uint8_t { kComplete, kIncomplete, kMalformed };

  struct Result {
    Status status;
    size_t size = 0;  // of a complete request
  };

  struct Limits {
    int64_t longest_bulk = int64_t{512} << 20;
    bool authenticated = true;  // a stranger may send only small requests
  };

  // Reads the request at the front of `input` and, if it is complete, appends its words to `words`. An empty line or
  // array is complete with no words. After kIncomplete, call again with the same bytes and more, or call restart().
  Result parse(std::string_view input, const Limits& limits, std::vector<std::string_view>& words);

  void restart() { scanned_ = 0; }

  // The words of inline commands live here until this is called.
  void release_words() { inline_words_.clear(); }

  // After kMalformed: the error reply.
  const std::string& error() const { return error_; }

  // After kIncomplete: the size that the input must reach, as far as is known.
  size_t awaited() const { return awaited_; }

 private:
  struct Header {
    Status status;
    int64_t number = 0;
    size_t end = 0;
  };

  Result parse_inline(std::string_view input, std::vector<std::string_view>& words);
  Result parse_array(std::string_view input, const Limits& limits, std::vector<std::string_view>& words);
  Header read_header(std::string_view input, size_t at, char type);
  Header read_unusual_header(std::string_view input, size_t at, char type);
  Status refuse(std::string_view reason);

  // How far an incomplete array has been checked, and how many of its elements lie beyond.
  size_t scanned_ = 0;
  int64_t elements_left_ = 0;
  size_t awaited_ = 0;
  std::forward_list<std::vector<std::string>> inline_words_;
  std::string error_;
};

}  // namespace perigee
