#pragma once

#include <string_view>

#include "store/key_writer.h"
#include "types/stream.h"

namespace perigee {

// As in Redis, only a change to the entries, or a new key, counts for WATCH and tracking. Groups and consumers are
// passed as the stream's own, found through get().
template <>
class Writer<Stream> : public CollectionWriter<Stream> {
 public:
  Writer(Database& db, std::string_view key) : CollectionWriter(db, key) { change_kind.reset(); }

  void append(StreamId id, StreamFields fields, size_t entries_per_block);
  // `count` entries of one block. It leaves the history alone.
  void remove(Stream::Place place, size_t count);
  void set_history(const Stream::History& history);

  // Creates the key if need be.
  void add_group(std::string_view name, ConsumerGroup::Progress progress);
  // Wakes its blocked readers, to be told so.
  void remove_group(const ConsumerGroup& group);
  void set_progress(const ConsumerGroup& group, ConsumerGroup::Progress progress);

  const Consumer& add_consumer(const ConsumerGroup& group, std::string_view name, UnixMs now);
  // With its pending entries.
  void remove_consumer(const ConsumerGroup& group, const Consumer& consumer);
  // Undone by a rollback, but otherwise no change: an idle poll is not a write.
  void set_times(const Consumer& consumer, Consumer::Times times);

  void set_pending(const ConsumerGroup& group, const PendingEntry& entry);
  // False if it was not pending.
  bool remove_pending(const ConsumerGroup& group, StreamId id);

 private:
  Stream& edit_entries();
  template <typename Inverse>
  void on_group_rollback(const ConsumerGroup& group, Inverse inverse);
};

}  // namespace perigee
