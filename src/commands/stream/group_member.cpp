#include "commands/stream/group_member.h"

#include <utility>

#include "commands/stream/stream_text.h"

namespace perigee {
namespace {

const Consumer& add_consumer(Context& ctx, Writer<Stream>& stream, const ConsumerGroup& group, std::string_view name) {
  const Consumer& consumer = stream.add_consumer(group, name, ctx.now_ms());
  stream.notify(EventClass::kStream, "xgroup-createconsumer");
  return consumer;
}

void feed_new_consumer(Context& ctx, Writer<Stream>& stream, const ConsumerGroup& group, std::string_view name) {
  ctx.propagate({"XGROUP", "CREATECONSUMER", stream.key(), group.name, name});
}

}  // namespace

const ConsumerGroup& require_group(const Stream* stream, std::string_view key, std::string_view name,
                                   std::string_view context) {
  const ConsumerGroup* const group = stream != nullptr ? stream->find_group(name) : nullptr;
  if (group == nullptr) fail("NOGROUP No such key '", key, "' or consumer group '", name, "'", context);
  return *group;
}

const ConsumerGroup& require_named_group(const Stream& stream, std::string_view key, std::string_view name) {
  const ConsumerGroup* const group = stream.find_group(name);
  if (group == nullptr) fail("NOGROUP No such consumer group '", name, "' for key name '", key, "'");
  return *group;
}

const Consumer& create_consumer(Context& ctx, Writer<Stream>& stream, const ConsumerGroup& group,
                                std::string_view name) {
  const Consumer& consumer = add_consumer(ctx, stream, group, name);
  feed_new_consumer(ctx, stream, group, name);
  return consumer;
}

GroupMember::GroupMember(Context& ctx, Writer<Stream>& stream, const ConsumerGroup& group, std::string_view name)
    : ctx_(ctx),
      stream_(stream),
      group_(group),
      is_unknown_to_feed_(group.find_consumer(name) == nullptr),
      consumer_(is_unknown_to_feed_ ? add_consumer(ctx, stream, group, name) : *group.find_consumer(name)) {
  stream_.set_times(consumer_, {ctx.now_ms(), consumer_.times.active});
}

GroupMember::~GroupMember() {
  if (is_unknown_to_feed_) feed_new_consumer(ctx_, stream_, group_, consumer_.name);
}

void GroupMember::note_activity() {
  if (consumer_.times.active != ctx_.now_ms()) stream_.set_times(consumer_, {ctx_.now_ms(), ctx_.now_ms()});
}

void GroupMember::take(StreamId id, UnixMs delivered_at, int64_t deliveries) {
  stream_.set_pending(group_, {id, &consumer_, delivered_at, deliveries});
  if (!ctx_.is_fed()) return;
  is_unknown_to_feed_ = false;
  ctx_.propagate({"XCLAIM", stream_.key(), group_.name, consumer_.name, "0", IdText(id), "TIME",
                  integer_text(delivered_at), "RETRYCOUNT", integer_text(deliveries), "FORCE", "JUSTID"});
}

void GroupMember::forget(StreamId id) {
  if (stream_.remove_pending(group_, id)) ctx_.propagate({"XACK", stream_.key(), group_.name, IdText(id)});
}

void GroupMember::set_progress(ConsumerGroup::Progress progress) {
  stream_.set_progress(group_, progress);
  if (!ctx_.is_fed()) return;
  // A count that a user has set too high can grow past the entries ever added, and XGROUP SETID would cut it short.
  const Stream::History history = stream_.get()->history();
  const auto feed_entries_added = [&](auto count) {
    if (std::cmp_greater(progress.entries_read, history.entries_added))
      ctx_.propagate({"XSETID", stream_.key(), IdText(history.last_id), "ENTRIESADDED", integer_text(count)});
  };
  feed_entries_added(progress.entries_read);
  ctx_.propagate({"XGROUP", "SETID", stream_.key(), group_.name, IdText(progress.last_delivered), "ENTRIESREAD",
                  integer_text(progress.entries_read)});
  feed_entries_added(history.entries_added);
}

}  // namespace perigee
