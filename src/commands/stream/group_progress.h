#pragma once

#include <cstdint>
#include <optional>

#include "types/stream.h"

// How far a consumer group has read. Ids have gaps, so the count is known only where no deletion hides it.
namespace perigee {

// The progress of a group once it has been given the next entry, `id`.
ConsumerGroup::Progress advanced(const Stream& stream, ConsumerGroup::Progress progress, StreamId id);

// How many entries the group has yet to be given.
std::optional<int64_t> lag_of(const Stream& stream, ConsumerGroup::Progress progress);

}  // namespace perigee
