#include <array>

#include "persist/rdb/packed_formats.h"
#include "persist/rdb/streams.h"

namespace perigee::rdb {
namespace {

using RawStreamId = std::array<uint64_t, 2>;

RawStreamId big_endian_id(StreamId id) { return {__builtin_bswap64(id.ms), __builtin_bswap64(id.sequence)}; }

void write_stream_id(Encoder& out, StreamId id) {
  out.length(id.ms);
  out.length(id.sequence);
}

bool has_these_names(const StreamEntry& entry, const std::vector<std::string_view>& names) {
  if (entry.field_count() != names.size()) return false;
  bool same = true;
  auto expected = names.begin();
  entry.for_each_field([&](std::string_view name, std::string_view /*value*/) { same &= name == *expected++; });
  return same;
}

void pack_stream_entry(ListpackBuilder& pack, const StreamEntry& entry, StreamId first, bool shares_names) {
  const auto fields = static_cast<int64_t>(entry.field_count());
  pack.add(shares_names ? kEntrySharesNames : int64_t{0});
  pack.add(static_cast<int64_t>(entry.id.ms - first.ms));
  pack.add(static_cast<int64_t>(entry.id.sequence - first.sequence));
  if (!shares_names) pack.add(fields);
  entry.for_each_field([&](std::string_view name, std::string_view value) {
    if (!shares_names) pack.add(name);
    pack.add(value);
  });
  // How many elements came before, for a reader that goes backwards.
  pack.add(shares_names ? fields + 3 : fields * 2 + 4);
}

void write_stream_block(Encoder& out, const StreamBlock& block) {
  const StreamEntry first = block.at(block.begin());
  std::vector<std::string_view> names;
  first.for_each_field([&](std::string_view name, std::string_view /*value*/) { names.push_back(name); });

  ListpackBuilder pack;
  pack.add(static_cast<int64_t>(block.size()));
  pack.add(int64_t{0});  // deleted entries
  pack.add(static_cast<int64_t>(names.size()));
  for (const auto name : names) pack.add(name);
  pack.add(int64_t{0});
  for (auto offset = block.begin(); offset != block.end(); offset = block.next(offset)) {
    const StreamEntry entry = block.at(offset);
    pack_stream_entry(pack, entry, first.id, has_these_names(entry, names));
  }
  out.length(sizeof(RawStreamId));
  out.fixed(big_endian_id(first.id));
  out.string(pack.finish());
}

void write_consumer_group(Encoder& out, const ConsumerGroup& group) {
  out.string(group.name);
  write_stream_id(out, group.progress.last_delivered);
  out.length(static_cast<uint64_t>(group.progress.entries_read));
  out.length(group.pending().size());
  for (const PendingEntry& entry : group.pending()) {
    out.fixed(big_endian_id(entry.id));
    out.fixed(entry.delivered_at);
    out.length(static_cast<uint64_t>(entry.deliveries));
  }
  out.length(group.consumers().size());
  for (const auto& [name, consumer] : group.consumers()) {
    out.string(name);
    out.fixed(consumer.times.seen);
    out.length(consumer.pending.size());
    for (const PendingId& pending : consumer.pending) out.fixed(big_endian_id(pending.id));
  }
}

}  // namespace

void write_stream(Encoder& out, const Stream& stream) {
  out.length(stream.block_count());
  for (size_t index = 0; index < stream.block_count(); ++index) write_stream_block(out, stream.block(index));
  const Stream::History history = stream.history();
  out.length(stream.size());
  write_stream_id(out, history.last_id);
  write_stream_id(out, stream.first_id());
  write_stream_id(out, history.greatest_deleted_id);
  out.length(history.entries_added);
  out.length(stream.groups().size());
  for (const auto& [name, group] : stream.groups()) write_consumer_group(out, group);
}

}  // namespace perigee::rdb
