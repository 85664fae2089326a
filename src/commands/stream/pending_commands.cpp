// The commands on entries that a group has delivered, and that have not been acknowledged.

#include <algorithm>
#include <vector>

#include "commands/stream/group_member.h"
#include "commands/stream/stream_commands.h"
#include "commands/stream/stream_text.h"
#include "engine/session.h"

namespace perigee {
namespace {

int64_t idle_time(const Context& ctx, const PendingEntry& entry) {
  return ctx.now_ms() - std::clamp<UnixMs>(entry.delivered_at, 0, ctx.now_ms());
}

void xack(Context& ctx, Args args) {
  auto stream = ctx.db.write<Stream>(args.next());
  const auto name = args.next();
  const ConsumerGroup* const group = stream.exists() ? stream.get()->find_group(name) : nullptr;
  if (group == nullptr) return ctx.reply.integer(0);
  check_stream_ids(args.rest().subspan(1));
  int64_t acknowledged = 0;
  for (const auto id : args.rest()) acknowledged += stream.remove_pending(*group, to_stream_id(id)) ? 1 : 0;
  ctx.reply.integer(acknowledged);
}

void reply_pending_summary(Reply& reply, const ConsumerGroup& group) {
  const auto& pending = group.pending();
  reply.array(4);
  reply.integer(static_cast<int64_t>(pending.size()));
  for (const auto end : {pending.begin(), pending.at(pending.size() - 1)})
    end ? reply.bulk(IdText(end->id)) : reply.null();
  if (pending.empty()) return reply.null_array();
  OpenArray consumers(reply);
  for (const auto& [name, consumer] : group.consumers()) {
    if (consumer.pending.empty()) continue;
    consumers.add();
    reply.array(2);
    reply.field(name, integer_text(consumer.pending.size()));
  }
  consumers.close();
}

// "[IDLE milliseconds] start end count [consumer]"
struct PendingQuery {
  explicit PendingQuery(Args args) {
    if (args.remaining() < 3 || args.remaining() > 6) fail(errors::kSyntax);
    if (args.accept("IDLE")) least_idle = args.next_integer();
    const Argv operands = args.take(3);
    count = static_cast<size_t>(std::max<int64_t>(to_integer(operands[2]), 0));
    range = {to_range_start(operands[0]), to_range_end(operands[1])};
    if (!args.done()) consumer = args.next();
  }

  void reply(Context& ctx, const ConsumerGroup& group) const {
    OpenArray entries(ctx.reply);
    const auto list = [&](const auto& tree, const auto& details_of) {
      for (auto item = seek_pending(tree, range.first).item; item && item->id <= range.last && entries.size() < count;
           ++item) {
        const PendingEntry& entry = details_of(*item);
        if (idle_time(ctx, entry) < least_idle) continue;
        entries.add();
        ctx.reply.array(4);
        ctx.reply.field(IdText(entry.id), entry.consumer->name);
        ctx.reply.integer(idle_time(ctx, entry));
        ctx.reply.integer(entry.deliveries);
      }
    };
    if (!consumer) {
      list(group.pending(), [](const PendingEntry& entry) { return entry; });
    } else if (const Consumer* const owner = group.find_consumer(*consumer)) {
      list(owner->pending, [&](PendingId pending) { return *group.find_pending(pending.id); });
    }
    entries.close();
  }

  int64_t least_idle = 0;
  StreamRange range;
  size_t count;
  std::optional<std::string_view> consumer;
};

void xpending(Context& ctx, Args args) {
  const auto key = args.next();
  const auto name = args.next();
  std::optional<PendingQuery> query;
  if (!args.done()) query.emplace(args);
  const ConsumerGroup& group = require_group(ctx.db.read<Stream>(key), key, name);
  query ? query->reply(ctx, group) : reply_pending_summary(ctx.reply, group);
}

// What XCLAIM and XAUTOCLAIM do with each entry.
struct Claim {
  enum Outcome : uint8_t { kClaimed, kLeft, kGone };

  int64_t least_idle = 0;
  UnixMs delivered_at = 0;
  int64_t deliveries = -1;  // negative to count as usual
  bool forces = false;
  bool ids_only = false;

  Outcome apply(Context& ctx, const Stream& stream, const ConsumerGroup& group, GroupMember& member,
                StreamId id) const {
    if (!stream.locate(id)) {
      member.forget(id);
      return kGone;
    }
    const PendingEntry* const pending = group.find_pending(id);
    if (pending != nullptr ? idle_time(ctx, *pending) < least_idle : !forces) return kLeft;
    const int64_t so_far = pending != nullptr ? pending->deliveries : 1;
    member.take(id, delivered_at, deliveries >= 0 ? deliveries : ids_only ? so_far : redelivered(so_far));
    member.note_activity();
    return kClaimed;
  }

  void reply(Reply& reply, const Stream& stream, StreamId id) const {
    if (ids_only) return reply.bulk(IdText(id));
    if (const auto entry = stream.find(id)) reply_entry(reply, *entry);
  }
};

// Returns the LASTID.
StreamId parse_xclaim_options(const Context& ctx, Args args, Claim& claim) {
  const auto accept_valued = [&](std::string_view keyword) { return args.remaining() >= 2 && args.accept(keyword); };
  StreamId last_id = kLeastStreamId;
  while (!args.done()) {
    if (args.accept("FORCE")) {
      claim.forces = true;
    } else if (args.accept("JUSTID")) {
      claim.ids_only = true;
    } else if (accept_valued("IDLE")) {
      claim.delivered_at =
          ctx.now_ms() - std::max<int64_t>(args.next_integer("ERR Invalid IDLE option argument for XCLAIM"), 0);
    } else if (accept_valued("TIME")) {
      claim.delivered_at = args.next_integer("ERR Invalid TIME option argument for XCLAIM");
    } else if (accept_valued("RETRYCOUNT")) {
      claim.deliveries = args.next_integer("ERR Invalid RETRYCOUNT option argument for XCLAIM");
    } else if (accept_valued("LASTID")) {
      last_id = to_stream_id(args.next());
    } else {
      fail("ERR Unrecognized XCLAIM option '", args.next(), "'");
    }
  }
  // A client's clock may be wrong, but a time from the feed must be kept as it is.
  const bool in_future = claim.delivered_at > ctx.now_ms() && !ctx.session.is_authoritative();
  if (claim.delivered_at < 0 || in_future) claim.delivered_at = ctx.now_ms();
  return last_id;
}

void xclaim(Context& ctx, Args args) {
  auto stream = ctx.db.write<Stream>(args.next());
  const ConsumerGroup& group = require_group(stream.get(), stream.key(), args.next());
  const auto consumer = args.next();
  Claim claim{args.next_integer("ERR Invalid min-idle-time argument for XCLAIM"), ctx.now_ms()};
  size_t id_count = 0;
  while (id_count < args.remaining() && parse_stream_id(args.rest()[id_count])) ++id_count;
  const Argv ids = args.take(id_count);
  const StreamId last_id = parse_xclaim_options(ctx, args, claim);

  GroupMember member(ctx, stream, group, consumer);
  if (last_id > group.progress.last_delivered) member.set_progress({last_id, group.progress.entries_read});
  OpenArray claimed(ctx.reply);
  for (const auto text : ids) {
    const StreamId id = to_stream_id(text);
    if (claim.apply(ctx, *stream.get(), group, member, id) != Claim::kClaimed) continue;
    claimed.add();
    claim.reply(ctx.reply, *stream.get(), id);
  }
  claimed.close();
}

void xautoclaim(Context& ctx, Args args) {
  const Argv names = args.take(3);
  Claim claim{args.next_integer("ERR Invalid min-idle-time argument for XAUTOCLAIM"), ctx.now_ms()};
  const StreamId start = to_range_start(args.next());
  size_t count = 100;
  while (!args.done()) {
    if (args.accept("JUSTID")) {
      claim.ids_only = true;
    } else if (args.accept("COUNT")) {
      count = static_cast<size_t>(args.next_integer_in(1, INT64_MAX / sizeof(StreamId), "ERR COUNT must be > 0"));
    } else {
      fail(errors::kSyntax);
    }
  }
  auto stream = ctx.db.write<Stream>(names[0]);
  const ConsumerGroup& group = require_group(stream.get(), names[0], names[1]);
  GroupMember member(ctx, stream, group, names[2]);

  constexpr size_t kAttemptsForEach = 10;
  std::vector<StreamId> claimed;
  std::vector<StreamId> gone;
  size_t rank = seek_pending(group.pending(), start).rank;
  for (size_t attempts = count * kAttemptsForEach;
       attempts > 0 && claimed.size() + gone.size() < count && rank < group.pending().size(); --attempts) {
    const StreamId id = group.pending().at(rank)->id;
    const Claim::Outcome outcome = claim.apply(ctx, *stream.get(), group, member, id);
    if (outcome != Claim::kLeft) (outcome == Claim::kGone ? gone : claimed).push_back(id);
    if (outcome != Claim::kGone) ++rank;
  }

  const auto next = group.pending().at(rank);
  ctx.reply.array(3);
  ctx.reply.bulk(IdText(next ? next->id : kLeastStreamId));
  ctx.reply.array(claimed.size());
  for (const StreamId id : claimed) claim.reply(ctx.reply, *stream.get(), id);
  ctx.reply.array(gone.size());
  for (const StreamId id : gone) ctx.reply.bulk(IdText(id));
}

constexpr Command kStreamPendingCommands[] = {
    {.name = "xack",
     .arity = -4,
     .flags = kWrite | kFast,
     .keys = {key_at(1, kUpdates)},
     .run = xack,
     .syntax = "key group id [id ...]",
     .summary = "Acknowledge entries, so that they are no longer pending."},
    {.name = "xpending",
     .arity = -3,
     .flags = kReadOnly,
     .keys = {key_at(1, kReads)},
     .run = xpending,
     .syntax = "key group [[IDLE min-idle-time] start end count [consumer]]",
     .summary = "Sum up or list the entries that a group has not acknowledged."},
    {.name = "xclaim",
     .arity = -6,
     .flags = kWrite | kFast,
     .keys = {key_at(1, kUpdates)},
     .run = xclaim,
     .syntax = "key group consumer min-idle-time id [id ...] [IDLE milliseconds] [TIME unix-milliseconds] [RETRYCOUNT "
               "count] [FORCE] [JUSTID] [LASTID last-id]",
     .summary = "Give pending entries to another consumer."},
    {.name = "xautoclaim",
     .arity = -6,
     .flags = kWrite | kFast,
     .keys = {key_at(1, kDeletes)},
     .run = xautoclaim,
     .syntax = "key group consumer min-idle-time start [COUNT count] [JUSTID]",
     .summary = "Find pending entries that have been idle, and give them to another consumer."},
};

}  // namespace

void add_stream_pending_commands(CommandTable& table) { table.add(Group::kStream, kStreamPendingCommands); }

}  // namespace perigee
