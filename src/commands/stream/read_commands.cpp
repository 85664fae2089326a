// The commands that read a stream's entries, alone or as one of a group.

#include <algorithm>
#include <vector>

#include "commands/shared/arguments.h"
#include "commands/stream/group_member.h"
#include "commands/stream/group_progress.h"
#include "commands/stream/stream_commands.h"
#include "commands/stream/stream_text.h"

namespace perigee {
namespace {

void xlen(Context& ctx, Args args) {
  const Stream* const stream = ctx.db.read<Stream>(args.next());
  ctx.reply.integer(stream != nullptr ? static_cast<int64_t>(stream->size()) : 0);
}

template <bool kReversed>
void xrange(Context& ctx, Args args) {
  const auto key = args.next();
  const Argv ends = args.take(2);
  const StreamRange range{to_range_start(ends[kReversed ? 1 : 0]), to_range_end(ends[kReversed ? 0 : 1])};
  int64_t count = INT64_MAX;
  while (args.accept("COUNT")) count = args.next_integer();
  args.expect_done();
  const Stream* const stream = ctx.db.read<Stream>(key);
  if (stream == nullptr) return ctx.reply.array(0);
  if (count <= 0) return ctx.reply.null_array();
  reply_entries(ctx.reply, *stream, range, kReversed, static_cast<size_t>(count));
}

// The arguments of XREAD or XREADGROUP.
struct ReadRequest {
  ReadRequest(const Context& ctx, Args args, bool in_group) {
    while (args.remaining() < 2 || !args.accept("STREAMS")) {
      if (args.accept("BLOCK")) {
        timeout_ms = parse_timeout_milliseconds(ctx, args.next());
      } else if (args.accept("COUNT")) {
        const int64_t wanted = args.next_integer();
        count = wanted > 0 ? static_cast<size_t>(wanted) : SIZE_MAX;
      } else if (args.remaining() >= 3 && args.accept("GROUP")) {
        if (!in_group) fail_outside_group("GROUP");
        group = args.next();
        consumer = args.next();
      } else if (args.accept("NOACK")) {
        if (!in_group) fail_outside_group("NOACK");
        acknowledges = false;
      } else {
        fail(errors::kSyntax);
      }
    }
    if (args.remaining() % 2 != 0) {
      fail("ERR Unbalanced '", ctx.command.name, "' list of streams: for each stream key an ID",
           in_group ? " or '>'" : ", '+', or '$'", " must be specified.");
    }
    keys = args.take(args.remaining() / 2);
    ids = args.rest();
    if (in_group && group.data() == nullptr) fail("ERR Missing GROUP option for XREADGROUP");
  }

  [[noreturn]] static void fail_outside_group(std::string_view option) {
    fail("ERR The ", option, " option is only supported by XREADGROUP. You called XREAD instead.");
  }

  Wait wait() const { return {.keys = keys, .type = ValueType::kStream, .timeout_ms = timeout_ms.value_or(0)}; }

  std::optional<int64_t> timeout_ms;
  size_t count = SIZE_MAX;
  std::string_view group;
  std::string_view consumer;
  bool acknowledges = true;
  Argv keys;
  Argv ids;
};

// The streams that have something to give: a map in RESP3, and an array of pairs in RESP2.
class StreamsReply {
 public:
  explicit StreamsReply(Reply& reply) : reply_(reply) {}

  // Its entries follow.
  void add(std::string_view key) {
    if (count_++ == 0) opened_ = reply_.open(kind());
    if (!reply_.resp3()) reply_.array(2);
    reply_.bulk(key);
  }
  // False if nothing has been written.
  bool close() const {
    if (count_ != 0) reply_.close(opened_, kind(), count_);
    return count_ != 0;
  }

 private:
  Aggregate kind() const { return reply_.resp3() ? Aggregate::kMap : Aggregate::kArray; }

  Reply& reply_;
  Reply::Mark opened_ = 0;
  size_t count_ = 0;
};

StreamRange range_after(StreamId id) { return {id.next().value_or(kGreatestStreamId)}; }

StreamId resolve_read_id(const Stream* stream, std::string_view text) {
  if (text == ">") {
    fail("ERR The > ID can be specified only when calling XREADGROUP using the GROUP <group> <consumer> option.");
  }
  if (text != "$" && text != "+") return to_stream_id(text);
  if (stream == nullptr) return kLeastStreamId;
  return text == "$" ? stream->history().last_id : stream->top_id().previous().value_or(kLeastStreamId);
}

// The command is run again with its ids spelled out, since "$" will have moved by then.
bool wait_for_entries(Context& ctx, const ReadRequest& request) {
  std::vector<IdText> ids;
  for (size_t i = 0; i < request.keys.size(); ++i) {
    const Entry* const entry = ctx.db.peek(request.keys[i]);
    ids.emplace_back(resolve_read_id(entry != nullptr ? &entry->as<Stream>() : nullptr, request.ids[i]));
  }
  std::vector<std::string_view> retry(ctx.argv.begin(), ctx.argv.end() - std::ssize(ids));
  retry.insert(retry.end(), ids.begin(), ids.end());
  Wait wait = request.wait();
  wait.retry = retry;
  return ctx.block(wait);
}

void xread(Context& ctx, Args args) {
  const ReadRequest request(ctx, args, false);
  StreamsReply streams(ctx.reply);
  for (size_t i = 0; i < request.keys.size(); ++i) {
    const Stream* const stream = ctx.db.read<Stream>(request.keys[i]);
    const StreamId after = resolve_read_id(stream, request.ids[i]);
    if (stream == nullptr || stream->top_id() <= after) continue;
    streams.add(request.keys[i]);
    reply_entries(ctx.reply, *stream, range_after(after), false, request.count);
  }
  if (!streams.close() && !(request.timeout_ms && wait_for_entries(ctx, request))) ctx.reply.null_array();
}

// Nothing for ">", which asks for new entries.
std::optional<StreamId> parse_history_id(std::string_view text) {
  if (text == "$" || text == "+") {
    fail("ERR The ", text,
         " ID is meaningless in the context of XREADGROUP: you want to read the history of this consumer by "
         "specifying a proper ID, or use the > ID to get new messages. The ",
         text, " ID would just return an empty result set.");
  }
  const StreamId id = text == ">" ? kGreatestStreamId : to_stream_id(text);
  return id != kGreatestStreamId ? std::optional(id) : std::nullopt;
}

void deliver_new_entries(Context& ctx, const ReadRequest& request, const Stream& stream, const ConsumerGroup& group,
                         GroupMember& member) {
  ConsumerGroup::Progress progress = group.progress;
  OpenArray entries(ctx.reply);
  stream.for_range(range_after(progress.last_delivered), false, [&](const StreamEntry& entry) {
    progress = advanced(stream, progress, entry.id);
    if (request.acknowledges) member.take(entry.id, ctx.now_ms(), 1);
    reply_entry(ctx.reply, entry);
    return entries.add() < request.count;
  });
  entries.close();
  member.set_progress(progress);
  if (request.acknowledges) member.note_activity();
}

void deliver_again(Context& ctx, const Stream& stream, const ConsumerGroup& group, GroupMember& member, StreamId after,
                   size_t limit) {
  const auto& pending = member.consumer().pending;
  auto [rank, item] = seek_pending(pending, range_after(after).first);
  size_t count = std::min(pending.size() - rank, limit);
  ctx.reply.array(count);
  // The entries keep their consumer, so its tree stays as it is.
  for (; count > 0; --count, ++item) {
    if (const auto entry = stream.find(item->id)) {
      reply_entry(ctx.reply, *entry);
      member.take(item->id, ctx.now_ms(), redelivered(group.find_pending(item->id)->deliveries));
    } else {
      ctx.reply.array(2);
      ctx.reply.bulk(IdText(item->id));
      ctx.reply.null_array();
    }
  }
}

void xreadgroup(Context& ctx, Args args) {
  const ReadRequest request(ctx, args, true);
  for (size_t i = 0; i < request.keys.size(); ++i) {
    require_group(ctx.db.read<Stream>(request.keys[i]), request.keys[i], request.group,
                  " in XREADGROUP with GROUP option");
    parse_history_id(request.ids[i]);
  }
  StreamsReply streams(ctx.reply);
  for (size_t i = 0; i < request.keys.size(); ++i) {
    auto writer = ctx.db.write<Stream>(request.keys[i]);
    const ConsumerGroup& group = require_group(writer.get(), writer.key(), request.group);
    const Stream& stream = *writer.get();
    GroupMember member(ctx, writer, group, request.consumer);
    const auto after = parse_history_id(request.ids[i]);
    if (!after && stream.top_id() <= group.progress.last_delivered) continue;
    streams.add(request.keys[i]);
    after ? deliver_again(ctx, stream, group, member, *after, request.count)
          : deliver_new_entries(ctx, request, stream, group, member);
  }
  Wait wait = request.wait();
  wait.group = request.group;
  if (!streams.close() && !(request.timeout_ms && ctx.block(wait))) ctx.reply.null_array();
}

// Steps over the options, since a group or a consumer may be called "streams".
void find_stream_read_keys(Argv argv, KeyVisitor visit) {
  size_t at = 1;
  while (at < argv.size() && !equals_ignoring_case(argv[at], "STREAMS")) {
    at += equals_ignoring_case(argv[at], "GROUP") ? 3 : equals_ignoring_case(argv[at], "NOACK") ? 1 : 2;
  }
  const size_t count = at < argv.size() ? (argv.size() - at - 1) / 2 : 0;
  for (size_t i = 1; i <= count; ++i) visit(at + i, kReads);
}

constexpr Command kStreamReadCommands[] = {
    {.name = "xlen",
     .arity = 2,
     .flags = kReadOnly | kFast,
     .keys = {key_at(1, kInspects)},
     .run = xlen,
     .syntax = "key",
     .summary = "Count the entries of a stream."},
    {.name = "xrange",
     .arity = -4,
     .flags = kReadOnly,
     .keys = {key_at(1, kReads)},
     .run = xrange<false>,
     .syntax = "key start end [COUNT count]",
     .summary = "Get the entries in a range of ids."},
    {.name = "xrevrange",
     .arity = -4,
     .flags = kReadOnly,
     .keys = {key_at(1, kReads)},
     .run = xrange<true>,
     .syntax = "key end start [COUNT count]",
     .summary = "Get the entries in a range of ids, newest first."},
    {.name = "xread",
     .arity = -4,
     .flags = kReadOnly | kBlocking,
     .run = xread,
     .syntax = "[COUNT count] [BLOCK milliseconds] STREAMS key [key ...] id [id ...]",
     .summary = "Get the entries after an id from several streams, waiting for one if asked.",
     .find_keys = find_stream_read_keys},
    {.name = "xreadgroup",
     .arity = -7,
     .flags = kWrite | kBlocking,
     .run = xreadgroup,
     .syntax = "GROUP group consumer [COUNT count] [BLOCK milliseconds] [NOACK] STREAMS key [key ...] id [id ...]",
     .summary = "Get entries that are new to a group, or a consumer's pending ones, waiting if asked.",
     .find_keys = find_stream_read_keys},
};

}  // namespace

void add_stream_read_commands(CommandTable& table) { table.add(Group::kStream, kStreamReadCommands); }

}  // namespace perigee
