#pragma once

// A run of a stream's entries, in one Packed. Its first element lists the field names of the first entry that the
// block was given, and each of the others is an entry:
//
//   milliseconds since the base id | sequence | 0, then values | or field count + 1, then names and values
//
// Numbers are varints, and a string is its length and its bytes.

#include <cstdint>
#include <span>
#include <string_view>

#include "base/function_ref.h"
#include "types/packed.h"
#include "types/stream_id.h"

namespace perigee {

// Names and values, alternating.
using StreamFields = std::span<const std::string_view>;

// A view of an entry, good until the stream changes.
class StreamEntry {
 public:
  StreamId id;

  size_t field_count() const { return field_count_; }
  void for_each_field(FunctionRef<void(std::string_view name, std::string_view value)> visit) const;

 private:
  friend class StreamBlock;

  size_t field_count_;
  const char* shared_names_;  // null if the names are among the values
  const char* values_;
};

class StreamBlock {
 public:
  using Offset = Packed::Offset;

  // Redis's defaults, so that approximate trimming leaves what it would.
  static constexpr size_t kMostEntries = 100;
  static constexpr size_t kMostBytes = 4096;

  // Empty, but ready for this entry.
  StreamBlock(StreamId base, StreamFields fields);
  StreamBlock(const StreamBlock& other);

  // No entry here is below it, and every entry of the blocks before is.
  StreamId base() const { return base_; }
  size_t size() const { return elements_.size() - 1; }
  size_t bytes() const { return allocation_size(sizeof(*this)) + elements_.bytes(); }

  Offset begin() const { return elements_.next(0); }
  Offset end() const { return elements_.end(); }
  Offset next(Offset offset) const { return elements_.next(offset); }
  Offset previous(Offset offset) const { return elements_.previous(offset); }
  StreamId id_at(Offset offset) const;
  StreamId last_id() const { return id_at(previous(end())); }
  StreamEntry at(Offset offset) const;
  // The first entry that is not below `id`, or end().
  Offset lower_bound(StreamId id) const;

  bool has_room(StreamFields fields, size_t most_entries) const;
  void push_back(StreamId id, StreamFields fields);
  // Takes back the last push_back().
  void pop_back();

  // An erased entry can be put back from a copy of its encoded bytes.
  void erase(Offset offset, size_t count) { elements_.erase(offset, count); }
  std::string_view encoded(Offset offset) const { return elements_.at(offset); }
  void restore(Offset offset, std::string_view encoded) { elements_.insert(offset, {encoded}); }

 private:
  bool shares_names(StreamFields fields) const;

  StreamId base_;
  Packed elements_;
  size_t appended_ = 0;  // erased entries still count towards filling it
};

}  // namespace perigee
