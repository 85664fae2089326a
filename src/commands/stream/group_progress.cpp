#include "commands/stream/group_progress.h"

#include "base/numbers.h"

namespace perigee {
namespace {

// How many entries had ever been added when the last id was `id`.
int64_t entries_up_to(const Stream& stream, StreamId id) {
  const auto [last_id, deleted_id, entries_added] = stream.history();
  const auto added = static_cast<int64_t>(entries_added);
  if (added == 0 || (stream.size() == 0 && id <= last_id)) return added;
  if (id != kLeastStreamId && id < deleted_id) return ConsumerGroup::kUnknown;
  if (id >= last_id) return id == last_id ? added : ConsumerGroup::kUnknown;
  const StreamId first_id = stream.first_id();
  if (deleted_id >= first_id || id > first_id) return ConsumerGroup::kUnknown;
  return added - static_cast<int64_t>(stream.size()) + (id == first_id ? 1 : 0);
}

// Whether the count is known, and no deleted entry lies ahead to spoil it.
bool is_count_reliable(const Stream& stream, ConsumerGroup::Progress progress) {
  const StreamId deleted_id = stream.history().greatest_deleted_id;
  return progress.entries_read != ConsumerGroup::kUnknown &&
         (deleted_id == kLeastStreamId || deleted_id < progress.last_delivered);
}

}  // namespace

ConsumerGroup::Progress advanced(const Stream& stream, ConsumerGroup::Progress progress, StreamId id) {
  if (is_count_reliable(stream, progress) && progress.last_delivered >= stream.first_id()) {
    return {id, checked_add(progress.entries_read, 1).value_or(ConsumerGroup::kUnknown)};
  }
  return {id, stream.history().entries_added != 0 ? entries_up_to(stream, id) : progress.entries_read};
}

std::optional<int64_t> lag_of(const Stream& stream, ConsumerGroup::Progress progress) {
  const Stream::History history = stream.history();
  if (history.entries_added == 0 || stream.size() == 0) return 0;
  if (progress.last_delivered < stream.first_id() && history.greatest_deleted_id < stream.first_id())
    return stream.size();
  const int64_t read =
      is_count_reliable(stream, progress) ? progress.entries_read : entries_up_to(stream, progress.last_delivered);
  if (read == ConsumerGroup::kUnknown) return std::nullopt;
  return static_cast<int64_t>(history.entries_added - static_cast<uint64_t>(read));
}

}  // namespace perigee
