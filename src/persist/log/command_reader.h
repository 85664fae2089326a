#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "base/buffer.h"
#include "engine/executor.h"
#include "persist/file/byte_stream.h"
#include "resp/request_parser.h"

namespace perigee {

// A fault in one of the log's files that is not a cut-off end.
class LogDamage : public std::runtime_error {
 public:
  LogDamage(uint64_t offset, std::string_view fault) : runtime_error(concat("at offset ", offset, ", ", fault)) {}
};

// Reads the commands in one of the log's files, a piece at a time. It hands over only whole units: a single command, or
// all that lie between MULTI and EXEC, without those two. It throws LogDamage.
class CommandReader {
 public:
  struct Logged {
    Request request;
    uint64_t offset;
  };

  CommandReader(const CommandTable& table, ByteSource& file, uint64_t start);

  // Empty at the end. What it returns lasts until the next call.
  std::span<const Logged> next();

  // Where the last whole unit ends. If that is short of the file's end, the rest was cut off in mid-unit.
  uint64_t whole_bytes() const { return offset_ + taken_; }

 private:
  void scan();
  size_t read_command(std::string_view input, uint64_t offset);
  void check_cut(std::string_view rest, uint64_t offset) const;
  size_t span_of_commands(std::string_view input) const;

  const CommandTable& table_;
  ByteSource& file_;
  uint64_t offset_;  // of the buffer
  uint64_t end_;
  Buffer buffer_;
  size_t taken_ = 0;
  RequestParser parser_;
  std::vector<std::string_view> words_;
  std::vector<size_t> word_counts_;
  std::vector<Logged> commands_;
  bool in_unit_ = false;
};

}  // namespace perigee
