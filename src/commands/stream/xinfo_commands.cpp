#include <algorithm>

#include "commands/server/server_commands.h"
#include "commands/stream/group_member.h"
#include "commands/stream/group_progress.h"
#include "commands/stream/stream_commands.h"
#include "commands/stream/stream_text.h"

namespace perigee {
namespace {

const Stream& require_stream(Context& ctx, std::string_view key) {
  const Stream* const stream = ctx.db.read<Stream>(key);
  if (stream == nullptr) fail(errors::kNoSuchKey);
  return *stream;
}

// Seven fields.
void reply_stream_figures(Reply& reply, const Stream& stream) {
  const Stream::History history = stream.history();
  reply.field("length", std::ssize(stream));
  // Redis's names for its blocks, and for the nodes of the tree that holds them.
  reply.field("radix-tree-keys", static_cast<int64_t>(stream.block_count()));
  reply.field("radix-tree-nodes", static_cast<int64_t>(stream.index_node_count()));
  reply.field("last-generated-id", IdText(history.last_id));
  reply.field("max-deleted-entry-id", IdText(history.greatest_deleted_id));
  reply.field("entries-added", static_cast<int64_t>(history.entries_added));
  reply.field("recorded-first-entry-id", IdText(stream.first_id()));
}

// Three fields.
void reply_group_progress(Reply& reply, const Stream& stream, ConsumerGroup::Progress progress) {
  reply.field("last-delivered-id", IdText(progress.last_delivered));
  reply.bulk("entries-read");
  progress.entries_read != ConsumerGroup::kUnknown ? reply.integer(progress.entries_read) : reply.null();
  reply.bulk("lag");
  const auto lag = lag_of(stream, progress);
  lag ? reply.integer(*lag) : reply.null();
}

// Two fields.
template <typename Tree, typename ReplyItem>
void reply_pending_list(Reply& reply, const Tree& pending, size_t limit, const ReplyItem& reply_item) {
  reply.field("pel-count", std::ssize(pending));
  reply.bulk("pending");
  size_t count = std::min(pending.size(), limit);
  reply.array(count);
  for (auto item = pending.begin(); count > 0; --count, ++item) reply_item(*item);
}

void reply_full_consumer(Reply& reply, const ConsumerGroup& group, const Consumer& consumer, size_t limit) {
  reply.map(5);
  reply.field("name", consumer.name);
  reply.field("seen-time", consumer.times.seen);
  reply.field("active-time", consumer.times.active);
  reply_pending_list(reply, consumer.pending, limit, [&](PendingId pending) {
    const PendingEntry& entry = *group.find_pending(pending.id);
    reply.array(3);
    reply.field(IdText(entry.id), entry.delivered_at);
    reply.integer(entry.deliveries);
  });
}

void reply_full_group(Reply& reply, const Stream& stream, const ConsumerGroup& group, size_t limit) {
  reply.map(7);
  reply.field("name", group.name);
  reply_group_progress(reply, stream, group.progress);
  reply_pending_list(reply, group.pending(), limit, [&](const PendingEntry& entry) {
    reply.array(4);
    reply.field(IdText(entry.id), entry.consumer->name);
    reply.integer(entry.delivered_at);
    reply.integer(entry.deliveries);
  });
  reply.bulk("consumers");
  reply.array(group.consumers().size());
  for (const auto& [name, consumer] : group.consumers()) reply_full_consumer(reply, group, consumer, limit);
}

void reply_full_stream(Reply& reply, const Stream& stream, size_t limit) {
  reply.map(9);
  reply_stream_figures(reply, stream);
  reply.bulk("entries");
  reply_entries(reply, stream, {}, false, limit);
  reply.bulk("groups");
  reply.array(stream.groups().size());
  for (const auto& [name, group] : stream.groups()) reply_full_group(reply, stream, group, limit);
}

void reply_stream_summary(Reply& reply, const Stream& stream) {
  reply.map(10);
  reply_stream_figures(reply, stream);
  reply.field("groups", std::ssize(stream.groups()));
  for (const auto& [name, id] :
       {std::pair("first-entry", stream.first_id()), std::pair("last-entry", stream.top_id())}) {
    reply.bulk(name);
    const auto entry = stream.find(id);
    entry ? reply_entry(reply, *entry) : reply.null();
  }
}

void xinfo_stream(Context& ctx, Args args) {
  const Stream& stream = require_stream(ctx, args.next());
  if (args.done()) return reply_stream_summary(ctx.reply, stream);
  if (!args.accept("FULL") || !(args.done() || (args.remaining() == 2 && args.accept("COUNT"))))
    fail_subcommand_syntax(ctx);
  constexpr size_t kUsualLimit = 10;
  const int64_t count = args.done() ? -1 : args.next_integer();
  reply_full_stream(ctx.reply, stream, count < 0 ? kUsualLimit : count == 0 ? SIZE_MAX : static_cast<size_t>(count));
}

void xinfo_groups(Context& ctx, Args args) {
  const Stream& stream = require_stream(ctx, args.next());
  ctx.reply.array(stream.groups().size());
  for (const auto& [name, group] : stream.groups()) {
    ctx.reply.map(6);
    ctx.reply.field("name", name);
    ctx.reply.field("consumers", std::ssize(group.consumers()));
    ctx.reply.field("pending", std::ssize(group.pending()));
    reply_group_progress(ctx.reply, stream, group.progress);
  }
}

void xinfo_consumers(Context& ctx, Args args) {
  const auto key = args.next();
  const ConsumerGroup& group = require_named_group(require_stream(ctx, key), key, args.next());
  const auto since = [now = ctx.now_ms()](UnixMs time) { return now - std::clamp<UnixMs>(time, 0, now); };
  ctx.reply.array(group.consumers().size());
  for (const auto& [name, consumer] : group.consumers()) {
    ctx.reply.map(4);
    ctx.reply.field("name", name);
    ctx.reply.field("pending", std::ssize(consumer.pending));
    ctx.reply.field("idle", since(consumer.times.seen));
    ctx.reply.field("inactive", consumer.times.active >= 0 ? since(consumer.times.active) : -1);
  }
}

constexpr Command kStreamInfoCommands[] = {
    {.name = "xinfo", .arity = -2, .summary = "Describe a stream, its groups or their consumers."},
    {.name = "xinfo|stream",
     .arity = -3,
     .flags = kReadOnly,
     .keys = {key_at(2, kReads)},
     .run = xinfo_stream,
     .syntax = "key [FULL [COUNT count]]",
     .summary = "Describe a stream, in brief or in full."},
    {.name = "xinfo|groups",
     .arity = 3,
     .flags = kReadOnly,
     .keys = {key_at(2, kReads)},
     .run = xinfo_groups,
     .syntax = "key",
     .summary = "List the groups of a stream, with how far each has read."},
    {.name = "xinfo|consumers",
     .arity = 4,
     .flags = kReadOnly,
     .keys = {key_at(2, kReads)},
     .run = xinfo_consumers,
     .syntax = "key group",
     .summary = "List the consumers of a group."},
};

}  // namespace

void add_stream_info_commands(CommandTable& table) { table.add(Group::kStream, kStreamInfoCommands); }

}  // namespace perigee
