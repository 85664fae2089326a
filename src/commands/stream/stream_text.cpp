#include "commands/stream/stream_text.h"

#include <algorithm>

namespace perigee {
namespace {

// Redis lets spaces and a plus sign come first.
std::optional<uint64_t> parse_id_part(std::string_view text) {
  if (const auto plain = parse_unsigned(text)) return plain;
  text.remove_prefix(std::min(text.find_first_not_of(" \t\n\v\f\r"), text.size()));
  return parse_unsigned(text.substr(text.starts_with('+') ? 1 : 0));
}

bool excludes_id(std::string_view text) { return text.size() > 1 && text[0] == '('; }

}  // namespace

IdText::IdText(StreamId id) {
  constexpr size_t kLongestPart = 20;
  char* const dash = std::to_chars(digits_, digits_ + kLongestPart, id.ms).ptr;
  *dash = '-';
  size_ = static_cast<uint8_t>(std::to_chars(dash + 1, dash + 1 + kLongestPart, id.sequence).ptr - digits_);
}

std::optional<StreamId> parse_stream_id(std::string_view text, uint64_t default_sequence) {
  constexpr size_t kLongestId = 127;
  if (text.size() > kLongestId) return std::nullopt;
  const size_t dash = text.find('-');
  const auto ms = parse_id_part(text.substr(0, dash));
  const auto sequence = dash != std::string_view::npos ? parse_id_part(text.substr(dash + 1)) : default_sequence;
  return ms && sequence ? std::optional(StreamId{*ms, *sequence}) : std::nullopt;
}

StreamId to_stream_id(std::string_view text, uint64_t default_sequence) {
  const auto id = parse_stream_id(text, default_sequence);
  if (!id) fail("ERR Invalid stream ID specified as stream command argument");
  return *id;
}

StreamId to_stream_bound(std::string_view text, uint64_t default_sequence) {
  return text == "-" ? kLeastStreamId : text == "+" ? kGreatestStreamId : to_stream_id(text, default_sequence);
}

StreamId to_range_start(std::string_view text) {
  const auto id = excludes_id(text) ? to_stream_id(text.substr(1)).next() : to_stream_bound(text);
  if (!id) fail("ERR invalid start ID for the interval");
  return *id;
}

StreamId to_range_end(std::string_view text) {
  const auto id =
      excludes_id(text) ? to_stream_id(text.substr(1), UINT64_MAX).previous() : to_stream_bound(text, UINT64_MAX);
  if (!id) fail("ERR invalid end ID for the interval");
  return *id;
}

void check_stream_ids(Argv ids) {
  for (const auto id : ids) to_stream_id(id);
}

void reply_entry(Reply& reply, const StreamEntry& entry) {
  reply.array(2);
  reply.bulk(IdText(entry.id));
  reply.array(entry.field_count() * 2);
  entry.for_each_field([&](std::string_view name, std::string_view value) { reply.field(name, value); });
}

void reply_entries(Reply& reply, const Stream& stream, StreamRange range, bool reversed, size_t limit) {
  OpenArray entries(reply);
  stream.for_range(range, reversed, [&](const StreamEntry& entry) {
    reply_entry(reply, entry);
    return entries.add() < limit;
  });
  entries.close();
}

}  // namespace perigee
