#pragma once

#include <string_view>

#include "engine/context.h"
#include "store/stream_writer.h"

namespace perigee {

// The group of a stream that may be missing. Throws NOGROUP, followed by `context`.
const ConsumerGroup& require_group(const Stream* stream, std::string_view key, std::string_view name,
                                   std::string_view context = {});
// The same for a stream that exists, in the words of XGROUP and XINFO.
const ConsumerGroup& require_named_group(const Stream& stream, std::string_view key, std::string_view name);

// Notifies, and tells the feed.
const Consumer& create_consumer(Context& ctx, Writer<Stream>& stream, const ConsumerGroup& group,
                                std::string_view name);

// A consumer during one read or claim. Each change that it makes goes to the feed as a command that reads no clock.
class GroupMember {
 public:
  // Creates the consumer if need be, and notes that it has been seen.
  GroupMember(Context& ctx, Writer<Stream>& stream, const ConsumerGroup& group, std::string_view name);
  GroupMember(const GroupMember&) = delete;
  GroupMember& operator=(const GroupMember&) = delete;
  ~GroupMember();

  const Consumer& consumer() const { return consumer_; }

  void note_activity();
  // Makes an entry pending for this consumer.
  void take(StreamId id, UnixMs delivered_at, int64_t deliveries);
  // For a pending entry that is no longer in the stream.
  void forget(StreamId id);
  void set_progress(ConsumerGroup::Progress progress);

 private:
  Context& ctx_;
  Writer<Stream>& stream_;
  const ConsumerGroup& group_;
  // An XCLAIM creates the consumer too, so the feed needs a command for that only if there is none.
  bool is_unknown_to_feed_;
  const Consumer& consumer_;
};

// One more delivery, short of overflow.
inline int64_t redelivered(int64_t deliveries) { return checked_add(deliveries, 1).value_or(deliveries); }

}  // namespace perigee
