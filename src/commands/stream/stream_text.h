#pragma once

#include <optional>
#include <string_view>

#include "engine/context.h"
#include "types/stream.h"

// Stream ids and entries, as commands read and write them.
namespace perigee {

// "ms-sequence", held by value.
class IdText {
 public:
  explicit IdText(StreamId id);

  operator std::string_view() const { return {digits_, size_}; }

 private:
  char digits_[41];
  uint8_t size_;
};

// "ms" or "ms-sequence".
std::optional<StreamId> parse_stream_id(std::string_view text, uint64_t default_sequence = 0);
// These throw. A bound may also be - or +, and an end of a range may also be excluded by a (.
StreamId to_stream_id(std::string_view text, uint64_t default_sequence = 0);
StreamId to_stream_bound(std::string_view text, uint64_t default_sequence = 0);
StreamId to_range_start(std::string_view text);
StreamId to_range_end(std::string_view text);
// So that a command with one bad id changes nothing.
void check_stream_ids(Argv ids);

void reply_entry(Reply& reply, const StreamEntry& entry);
// An array of at most `limit` entries, which is not zero.
void reply_entries(Reply& reply, const Stream& stream, StreamRange range, bool reversed, size_t limit);

// An array whose length is known only at its end.
class OpenArray {
 public:
  explicit OpenArray(Reply& reply) : reply_(reply), opened_(reply.open(Aggregate::kArray)) {}

  // Counts an element, and returns how many there are.
  size_t add() { return ++count_; }
  size_t size() const { return count_; }
  void close() const { reply_.close(opened_, Aggregate::kArray, count_); }

 private:
  Reply& reply_;
  Reply::Mark opened_;
  size_t count_ = 0;
};

}  // namespace perigee
