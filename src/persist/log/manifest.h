#pragma once

// The list of the log's files, in Redis 7's format. In comments, which Redis skips, it also says which snapshot was
// saved beside this log, and how far the log had got by then.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace perigee {

struct LogFile {
  std::string name;
  int64_t sequence = 0;
};

// How far a log has got.
struct LogMark {
  int64_t base = 0;  // these two are sequence numbers
  int64_t increment = 0;
  int64_t bytes = 0;

  bool operator==(const LogMark&) const = default;
  bool includes(const LogMark& other) const {
    return base == other.base && increment == other.increment && bytes >= other.bytes;
  }
};

struct SnapshotLink {
  std::string id;
  // The snapshot holds all that the log did up to here. Zeros if it is only known to be older than the log.
  LogMark mark;
  // Writes were not reaching the log, so the snapshot may hold more.
  bool is_ahead = false;

  bool operator==(const SnapshotLink&) const = default;
};

struct Manifest {
  // Throws std::runtime_error, with the line's number.
  static Manifest parse(std::string_view text);
  std::string to_text() const;

  // In the order in which they are replayed.
  std::vector<LogFile> files() const;
  int64_t base_sequence() const { return base ? base->sequence : 0; }
  int64_t increment_sequence() const { return increments.empty() ? 0 : increments.back().sequence; }
  std::optional<SnapshotLink> link_to(std::string_view id) const;

  std::optional<LogFile> base;
  std::vector<LogFile> increments;
  bool is_ours = false;
  // Two while a snapshot is being replaced.
  std::vector<SnapshotLink> links;
};

}  // namespace perigee
