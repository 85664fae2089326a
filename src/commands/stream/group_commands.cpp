// XGROUP.

#include <algorithm>

#include "commands/server/server_commands.h"
#include "commands/stream/group_member.h"
#include "commands/stream/stream_commands.h"
#include "commands/stream/stream_text.h"

namespace perigee {
namespace {

const Stream& require_group_stream(const Writer<Stream>& stream) {
  if (!stream.exists()) {
    fail(
        "ERR The XGROUP subcommand requires the key to exist. Note that for CREATE you may want to use the MKSTREAM "
        "option to create an empty stream automatically.");
  }
  return *stream.get();
}

// "key group <id | $>" and the options of CREATE or SETID.
struct GroupPosition {
  GroupPosition(const Context& ctx, Args args, bool creates) : key(args.next()), group(args.next()), id(args.next()) {
    const bool too_long = args.remaining() > (creates ? 3 : 2);
    while (!args.done()) {
      if (creates && args.accept("MKSTREAM")) {
        makes_stream = true;
      } else if (args.remaining() >= 2 && args.accept("ENTRIESREAD")) {
        entries_read = args.next_integer();
        if (entries_read < ConsumerGroup::kUnknown) fail("ERR value for ENTRIESREAD must be positive or -1");
      } else {
        fail_subcommand_syntax(ctx);
      }
    }
    if (too_long) fail_subcommand_syntax(ctx);
  }

  ConsumerGroup::Progress progress_in(const Stream* stream, StreamId (*parse)(std::string_view, uint64_t)) const {
    const Stream::History history = stream != nullptr ? stream->history() : Stream::History();
    const bool too_many = std::cmp_greater(entries_read, history.entries_added);
    return {id == "$" ? history.last_id : parse(id, 0),
            too_many ? static_cast<int64_t>(history.entries_added) : entries_read};
  }

  std::string_view key;
  std::string_view group;
  std::string_view id;
  bool makes_stream = false;
  int64_t entries_read = ConsumerGroup::kUnknown;
};

void xgroup_create(Context& ctx, Args args) {
  const GroupPosition position(ctx, args, true);
  auto stream = ctx.db.write<Stream>(position.key);
  if (!position.makes_stream) require_group_stream(stream);
  const auto progress = position.progress_in(stream.get(), to_stream_id);
  if (stream.exists() && stream.get()->find_group(position.group) != nullptr) {
    return ctx.error("BUSYGROUP Consumer Group name already exists");
  }
  stream.add_group(position.group, progress);
  stream.notify(EventClass::kStream, "xgroup-create");
  ctx.reply.ok();
}

void xgroup_setid(Context& ctx, Args args) {
  const GroupPosition position(ctx, args, false);
  auto stream = ctx.db.write<Stream>(position.key);
  const ConsumerGroup& group = require_named_group(require_group_stream(stream), position.key, position.group);
  stream.set_progress(group, position.progress_in(stream.get(), to_stream_bound));
  stream.notify(EventClass::kStream, "xgroup-setid");
  ctx.reply.ok();
}

void xgroup_destroy(Context& ctx, Args args) {
  auto stream = ctx.db.write<Stream>(args.next());
  const ConsumerGroup* const group = require_group_stream(stream).find_group(args.next());
  if (group == nullptr) return ctx.reply.integer(0);
  stream.remove_group(*group);
  stream.notify(EventClass::kStream, "xgroup-destroy");
  ctx.reply.integer(1);
}

void xgroup_createconsumer(Context& ctx, Args args) {
  auto stream = ctx.db.write<Stream>(args.next());
  const ConsumerGroup& group = require_named_group(require_group_stream(stream), stream.key(), args.next());
  if (group.find_consumer(args.peek()) != nullptr) return ctx.reply.integer(0);
  create_consumer(ctx, stream, group, args.next());
  ctx.reply.integer(1);
}

void xgroup_delconsumer(Context& ctx, Args args) {
  auto stream = ctx.db.write<Stream>(args.next());
  const ConsumerGroup& group = require_named_group(require_group_stream(stream), stream.key(), args.next());
  const Consumer* const consumer = group.find_consumer(args.next());
  if (consumer == nullptr) return ctx.reply.integer(0);
  ctx.reply.integer(static_cast<int64_t>(consumer->pending.size()));
  stream.remove_consumer(group, *consumer);
  stream.notify(EventClass::kStream, "xgroup-delconsumer");
}

constexpr Command kStreamGroupCommands[] = {
    {.name = "xgroup", .arity = -2, .summary = "Manage the consumer groups of a stream."},
    {.name = "xgroup|create",
     .arity = -5,
     .flags = kWrite | kDenyOom,
     .keys = {key_at(2, kInserts)},
     .run = xgroup_create,
     .syntax = "key group <id | $> [MKSTREAM] [ENTRIESREAD entries-read]",
     .summary = "Create a group that reads the entries after an id."},
    {.name = "xgroup|setid",
     .arity = -5,
     .flags = kWrite,
     .keys = {key_at(2, kUpdates)},
     .run = xgroup_setid,
     .syntax = "key group <id | $> [ENTRIESREAD entries-read]",
     .summary = "Make a group read the entries after an id."},
    {.name = "xgroup|destroy",
     .arity = 4,
     .flags = kWrite,
     .keys = {key_at(2, kDeletes)},
     .run = xgroup_destroy,
     .syntax = "key group",
     .summary = "Remove a group, with its consumers and pending entries."},
    {.name = "xgroup|createconsumer",
     .arity = 5,
     .flags = kWrite | kDenyOom,
     .keys = {key_at(2, kInserts)},
     .run = xgroup_createconsumer,
     .syntax = "key group consumer",
     .summary = "Add a consumer to a group."},
    {.name = "xgroup|delconsumer",
     .arity = 5,
     .flags = kWrite,
     .keys = {key_at(2, kDeletes)},
     .run = xgroup_delconsumer,
     .syntax = "key group consumer",
     .summary = "Remove a consumer, with its pending entries."},
};

}  // namespace

void add_stream_group_commands(CommandTable& table) { table.add(Group::kStream, kStreamGroupCommands); }

}  // namespace perigee
