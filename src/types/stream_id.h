#pragma once

#include <compare>
#include <cstdint>
#include <optional>

namespace perigee {

struct StreamId {
  uint64_t ms;
  uint64_t sequence;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the 0 in the code that the compiler writes for this.
  auto operator<=>(const StreamId&) const = default;

  // Nothing beyond either end.
  std::optional<StreamId> next() const {
    if (sequence != UINT64_MAX) return StreamId{ms, sequence + 1};
    return ms != UINT64_MAX ? std::optional(StreamId{ms + 1, 0}) : std::nullopt;
  }
  std::optional<StreamId> previous() const {
    if (sequence != 0) return StreamId{ms, sequence - 1};
    return ms != 0 ? std::optional(StreamId{ms - 1, UINT64_MAX}) : std::nullopt;
  }
};

inline constexpr StreamId kLeastStreamId{0, 0};
inline constexpr StreamId kGreatestStreamId{UINT64_MAX, UINT64_MAX};

// Both ends are included.
struct StreamRange {
  StreamId first = kLeastStreamId;
  StreamId last = kGreatestStreamId;
};

}  // namespace perigee
