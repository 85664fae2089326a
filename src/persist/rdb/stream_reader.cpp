#include <algorithm>

#include "persist/rdb/packed_formats.h"
#include "persist/rdb/streams.h"

namespace perigee::rdb {
namespace {

constexpr size_t kRawIdSize = 16;

StreamId parse_raw_id(std::string_view bytes) {
  require(bytes.size() == kRawIdSize, "a stream id has the wrong size");
  return {__builtin_bswap64(load<uint64_t>(bytes.data())), __builtin_bswap64(load<uint64_t>(bytes.data() + 8))};
}

// The elements of one listpack of entries.
class EntryElements {
 public:
  explicit EntryElements(std::span<const Element> elements) : rest_(elements) {}

  bool done() const { return rest_.empty(); }
  std::span<const Element> take(uint64_t count) {
    require(count <= rest_.size(), "a stream entry is cut short");
    return std::exchange(rest_, rest_.subspan(count)).first(count);
  }
  uint64_t number() { return static_cast<uint64_t>(take(1)[0].integer()); }

  // Names and values in turn.
  void take_fields(std::vector<std::string_view>& fields) {
    for (uint64_t left = number(); left > 0; --left) {
      for (const Element& element : take(2)) fields.push_back(element.text());
    }
  }
  void take_values(std::span<const Element> names, std::vector<std::string_view>& fields) {
    for (const Element& name : names) fields.insert(fields.end(), {name.text(), take(1)[0].text()});
  }

 private:
  std::span<const Element> rest_;
};

class StreamReader {
 public:
  StreamReader(Decoder& in, Type type) : in_(in), type_(type) {}

  Stream read() {
    for (size_t left = in_.count(); left > 0; --left) read_block();
    read_history();
    for (size_t left = in_.count(); left > 0; --left) read_group();
    if (type_ >= Type::kStreamWithProducers) skip_producers();
    return std::move(stream_);
  }

 private:
  StreamId id() { return {in_.length(), in_.length()}; }
  StreamId raw_id() { return parse_raw_id(in_.raw(kRawIdSize)); }
  // Held to a range in which no difference of times overflows.
  UnixMs time() { return std::clamp<UnixMs>(in_.fixed<int64_t>(), -1, INT64_MAX / 2); }
  int64_t counter() { return static_cast<int64_t>(std::min<uint64_t>(in_.length(), INT64_MAX)); }

  void read_block() {
    const StreamId base = parse_raw_id(in_.string());
    const std::vector<Element> unpacked = unpack(PackedFormat::kListpack, in_.string());
    EntryElements elements(unpacked);
    const uint64_t expected_size = stream_.size() + elements.number();
    elements.number();  // how many are deleted
    const auto shared_names = elements.take(elements.number());
    require(elements.number() == 0, "a stream's block has a bad header");
    std::vector<std::string_view> fields;
    for (; !elements.done(); fields.clear()) {
      const uint64_t flags = elements.number();
      const StreamId entry_id{base.ms + elements.number(), base.sequence + elements.number()};
      (flags & kEntrySharesNames) != 0 ? elements.take_values(shared_names, fields) : elements.take_fields(fields);
      elements.number();  // for going backwards
      if ((flags & kEntryDeleted) != 0) continue;
      require(entry_id > stream_.history().last_id, "a stream's entries are out of order");
      require(!fields.empty(), "a stream entry has no fields");
      stream_.append(entry_id, fields);
    }
    require(stream_.size() == expected_size, "a stream's block has the wrong count");
  }

  void read_history() {
    require(in_.length() == stream_.size(), "a stream has the wrong length");
    Stream::History history{.last_id = id(), .entries_added = stream_.size()};
    require(history.last_id >= stream_.top_id(), "a stream's last id is below an entry's");
    if (type_ >= Type::kStreamWithCounters) {
      id();  // the first entry's
      history.greatest_deleted_id = id();
      history.entries_added = static_cast<uint64_t>(counter());
    }
    stream_.set_history(history);
  }

  // For the oldest type, in which nothing counts as deleted.
  int64_t infer_entries_read(StreamId last_delivered) const {
    if (stream_.size() == 0 || last_delivered < stream_.first_id()) return 0;
    if (last_delivered == stream_.history().last_id) return static_cast<int64_t>(stream_.size());
    return last_delivered == stream_.first_id() ? 1 : ConsumerGroup::kUnknown;
  }

  void read_group() {
    const std::string name(in_.string());
    require(stream_.find_group(name) == nullptr, "a consumer group has come twice");
    const StreamId last_delivered = id();
    const int64_t entries_read = type_ >= Type::kStreamWithCounters
                                     ? std::max(static_cast<int64_t>(in_.length()), ConsumerGroup::kUnknown)
                                     : infer_entries_read(last_delivered);
    stream_.edit_group(stream_.add_group(name, {last_delivered, entries_read}),
                       [this](ConsumerGroup& group) { read_deliveries(group); });
  }

  // The group lists its pending entries, and then each consumer says which are its own.
  void read_deliveries(ConsumerGroup& group) {
    std::vector<PendingEntry> pending;
    for (size_t left = in_.count(); left > 0; --left) {
      const PendingEntry entry{raw_id(), nullptr, time(), counter()};
      require(pending.empty() || pending.back().id < entry.id, "pending entries are out of order");
      pending.push_back(entry);
    }
    for (size_t left = in_.count(); left > 0; --left) {
      const Consumer& consumer = read_consumer(group);
      for (size_t owned = in_.count(); owned > 0; --owned) claim(pending, consumer);
    }
    if (type_ >= Type::kStreamWithReleasedEntries) {
      // XNACK's entries have no owner, which XPENDING shows as an empty name.
      for (size_t left = in_.count(); left > 0; --left) claim(pending, group.add_consumer("", {}));
    }
    for (const PendingEntry& entry : pending) {
      require(entry.consumer != nullptr, "a pending entry has no consumer");
      group.set_pending(entry);
    }
  }

  const Consumer& read_consumer(ConsumerGroup& group) {
    const std::string name(in_.string());
    require(group.find_consumer(name) == nullptr, "a consumer has come twice");
    const UnixMs seen = time();
    return group.add_consumer(name, {seen, type_ >= Type::kStreamWithActiveTimes ? time() : seen});
  }

  void claim(std::vector<PendingEntry>& pending, const Consumer& consumer) {
    const StreamId claimed = raw_id();
    const auto entry = std::partition_point(pending.begin(), pending.end(),
                                            [&](const PendingEntry& other) { return other.id < claimed; });
    require(entry != pending.end() && entry->id == claimed && entry->consumer == nullptr,
            "a consumer has an entry that is not pending, or is another's");
    entry->consumer = &consumer;
  }

  // What XADD IDMP remembers in order to drop repeats. Perigee has no such option.
  void skip_producers() {
    id();  // two limits
    for (size_t producers = in_.count(); producers > 0; --producers) {
      in_.string();
      for (size_t left = in_.count(); left > 0; --left) {
        in_.string();
        id();
      }
    }
    id();  // two counters
  }

  Decoder& in_;
  Type type_;
  Stream stream_;
};

}  // namespace

Stream read_stream(Decoder& in, Type type) { return StreamReader(in, type).read(); }

}  // namespace perigee::rdb
