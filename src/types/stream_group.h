#pragma once

// A consumer group. Each entry that has been delivered and not acknowledged is in the group's tree, and its id is in
// its consumer's. Consumers never move, so pointers to them last as long as they do.

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/clock.h"
#include "base/string_map.h"
#include "types/counted_tree.h"
#include "types/stream_id.h"

namespace perigee {

struct PendingId {
  StreamId id;

  StreamId key() const { return id; }
};

struct Consumer {
  struct Times {
    UnixMs seen = 0;     // its last attempt to read or claim
    UnixMs active = -1;  // its last success, or -1
  };

  std::string_view name;
  mutable Times times;
  CountedTree<PendingId, 256> pending;  // in small nodes, since most consumers have few
};

struct PendingEntry {
  StreamId id;
  const Consumer* consumer;
  UnixMs delivered_at;
  int64_t deliveries;

  StreamId key() const { return id; }
};

// The first item of either kind of tree that is not below `id`.
template <typename Tree>
auto seek_pending(const Tree& tree, StreamId id) {
  return tree.partition_point([id](StreamId other) { return other < id; });
}

class ConsumerGroup {
 public:
  using Consumers = StringMap<Consumer>;

  struct Progress {
    StreamId last_delivered{};
    int64_t entries_read = kUnknown;
  };
  static constexpr int64_t kUnknown = -1;

  std::string_view name;
  Progress progress;

  size_t bytes() const;
  // Into an empty group.
  void copy_from(const ConsumerGroup& other);

  // In the order of their names.
  const Consumers& consumers() const { return consumers_; }
  const Consumer* find_consumer(std::string_view consumer_name) const;
  // Returns the one that has the name already, if there is one.
  const Consumer& add_consumer(std::string_view consumer_name, Consumer::Times times);
  // Only one with nothing pending.
  Consumers::node_type take_consumer(const Consumer& consumer);
  void restore_consumer(Consumers::node_type node);

  // In the order of their ids.
  const CountedTree<PendingEntry>& pending() const { return pending_; }
  const PendingEntry* find_pending(StreamId id) const;
  // These two return what they replaced or removed.
  std::optional<PendingEntry> set_pending(const PendingEntry& entry);
  std::optional<PendingEntry> erase_pending(StreamId id);

 private:
  void link(const PendingEntry& entry);
  void unlink(const PendingEntry& entry);

  Consumers consumers_;
  CountedTree<PendingEntry> pending_;
  size_t consumer_bytes_ = 0;
};

// What one element of a StringMap takes.
template <typename Value>
size_t named_node_bytes(std::string_view name) {
  constexpr size_t kLinks = 32;
  constexpr size_t kLongestInlineName = 15;
  return allocation_size(kLinks + sizeof(std::string) + sizeof(Value)) +
         (name.size() > kLongestInlineName ? allocation_size(name.size() + 1) : 0);
}

}  // namespace perigee
