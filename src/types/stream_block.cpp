#include "types/stream_block.h"

#include <memory>

namespace perigee {
namespace {

constexpr size_t kLongestVarint = 10;

class StreamDecoder {
 public:
  explicit StreamDecoder(const char* from) : at_(from) {}

  const char* position() const { return at_; }

  uint64_t number() {
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
      const auto byte = static_cast<uint8_t>(*at_++);
      value |= uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return value;
    }
  }
  std::string_view string() {
    const size_t size = number();
    return {std::exchange(at_, at_ + size), size};
  }
  StreamId id(StreamId base) { return {base.ms + number(), number()}; }

 private:
  const char* at_;
};

size_t total_field_bytes(StreamFields fields) {
  size_t total = 0;
  for (const auto field : fields) total += field.size();
  return total;
}

// Has room for three numbers and these fields, on the stack if they are short.
class StreamEncoder {
 public:
  explicit StreamEncoder(StreamFields fields) {
    const size_t room = total_field_bytes(fields) + (fields.size() + 3) * kLongestVarint;
    if (room > sizeof(local_)) heap_ = std::make_unique_for_overwrite<char[]>(room);
    begin_ = end_ = heap_ ? heap_.get() : local_;
  }

  std::string_view view() const { return {begin_, end_}; }

  void number(uint64_t value) {
    for (; value >= 0x80; value >>= 7) *end_++ = static_cast<char>(value | 0x80);
    *end_++ = static_cast<char>(value);
  }
  void strings(StreamFields fields, size_t first, size_t step) {
    for (size_t i = first; i < fields.size(); i += step) {
      number(fields[i].size());
      end_ = copy_bytes(end_, fields[i]);
    }
  }

 private:
  char local_[1024];
  std::unique_ptr<char[]> heap_;
  char* begin_;
  char* end_;
};

}  // namespace

void StreamEntry::for_each_field(FunctionRef<void(std::string_view, std::string_view)> visit) const {
  StreamDecoder names(shared_names_);
  StreamDecoder values(values_);
  for (size_t i = 0; i < field_count_; ++i) {
    const std::string_view name = (shared_names_ != nullptr ? names : values).string();
    visit(name, values.string());
  }
}

StreamBlock::StreamBlock(StreamId base, StreamFields fields) : base_(base) {
  StreamEncoder names(fields);
  names.number(fields.size() / 2);
  names.strings(fields, 0, 2);
  elements_.append({names.view()});
}

StreamBlock::StreamBlock(const StreamBlock& other)
    : base_(other.base_), elements_(other.elements_.clone()), appended_(other.appended_) {}

StreamId StreamBlock::id_at(Offset offset) const { return StreamDecoder(encoded(offset).data()).id(base_); }

StreamEntry StreamBlock::at(Offset offset) const {
  StreamDecoder decoder(encoded(offset).data());
  StreamDecoder names(encoded(0).data());
  StreamEntry entry;
  entry.id = decoder.id(base_);
  const uint64_t own_fields = decoder.number();
  entry.field_count_ = own_fields != 0 ? own_fields - 1 : names.number();
  entry.shared_names_ = own_fields != 0 ? nullptr : names.position();
  entry.values_ = decoder.position();
  return entry;
}

// Closes in from both ends at once: readers are at the newest entries, and trimming is at the oldest.
StreamBlock::Offset StreamBlock::lower_bound(StreamId id) const {
  Offset low = begin();
  Offset high = end();
  while (low != high && id_at(low) < id) {
    const Offset last = previous(high);
    if (id_at(last) < id) return high;
    low = next(low);
    high = last;
  }
  return low;
}

bool StreamBlock::has_room(StreamFields fields, size_t most_entries) const {
  return appended_ < most_entries && end() + total_field_bytes(fields) < kMostBytes;
}

bool StreamBlock::shares_names(StreamFields fields) const {
  StreamDecoder names(encoded(0).data());
  if (names.number() != fields.size() / 2) return false;
  for (size_t i = 0; i < fields.size(); i += 2) {
    if (!equal_bytes(names.string(), fields[i])) return false;
  }
  return true;
}

void StreamBlock::push_back(StreamId id, StreamFields fields) {
  const bool shared = shares_names(fields);
  StreamEncoder entry(fields);
  entry.number(id.ms - base_.ms);
  entry.number(id.sequence);
  entry.number(shared ? 0 : fields.size() / 2 + 1);
  shared ? entry.strings(fields, 1, 2) : entry.strings(fields, 0, 1);
  elements_.append({entry.view()});
  ++appended_;
}

void StreamBlock::pop_back() {
  elements_.erase(previous(end()));
  --appended_;
}

}  // namespace perigee
