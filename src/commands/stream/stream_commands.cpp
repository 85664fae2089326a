// The commands that add and remove a stream's entries.

#include "commands/stream/stream_commands.h"

#include <algorithm>
#include <memory_resource>
#include <vector>

#include "commands/families.h"
#include "commands/stream/stream_text.h"
#include "commands/stream/trimming.h"
#include "engine/session.h"

namespace perigee {
namespace {

// The id that XADD is given: "*", "ms-*" or all of it.
class RequestedId {
 public:
  explicit RequestedId(std::string_view text) {
    if (text == "*") return;
    has_sequence_ = !text.ends_with("-*") || text.find('-') != text.size() - 2;
    id_ = to_stream_id(has_sequence_ ? text : text.substr(0, text.size() - 2));
  }

  bool is_zero() const { return has_sequence_ && id_ == kLeastStreamId; }

  StreamId after(StreamId last, UnixMs now) const {
    const auto successor = last.next();
    if (!successor) fail("ERR The stream has exhausted the last possible ID, unable to add more items");
    if (!id_) return std::max(*successor, StreamId{static_cast<uint64_t>(now), 0});
    const StreamId id = !has_sequence_ && id_->ms == successor->ms ? *successor : *id_;
    if (id <= last) fail("ERR The ID specified in XADD is equal or smaller than the target stream top item");
    return id;
  }

 private:
  std::optional<StreamId> id_;
  bool has_sequence_ = false;
};

// A Redis 8 primary passes on the options by which it has already dropped any duplicate.
bool skip_idempotence_options(const Context& ctx, Args& args) {
  if (!ctx.session.is_authoritative()) return false;
  const size_t operands = args.accept("IDMP") ? 2 : args.accept("IDMPAUTO") ? 1 : 0;
  args.take(operands);
  return operands != 0;
}

void check_entry_size(Argv fields) {
  constexpr size_t kLargestEntry = size_t{1} << 30;
  size_t size = 0;
  for (const auto field : fields) size += field.size() + 1;
  if (size > kLargestEntry) fail("ERR Elements are too large to be stored");
}

// Feeds this XADD or XTRIM with an exact length, if it trimmed, so that a replay does not need the same blocks.
void propagate_stream_write(Context& ctx, const Writer<Stream>& stream, const Trim* applied, std::string_view id = {},
                            Argv fields = {}) {
  if (!ctx.is_fed()) return;
  alignas(std::string_view) char first_block[1024];
  std::pmr::monotonic_buffer_resource arena(first_block, sizeof(first_block));
  std::pmr::vector<std::string_view> effect({id.empty() ? "XTRIM" : "XADD", stream.key()}, &arena);
  const NumberText length = integer_text(stream.size());
  if (applied != nullptr) {
    effect.insert(effect.end(), {"MAXLEN", length});
    if (const auto keyword = applied->references_keyword()) effect.push_back(*keyword);
  }
  if (!id.empty()) effect.push_back(id);
  effect.insert(effect.end(), fields.begin(), fields.end());
  ctx.propagate(effect);
}

void xadd(Context& ctx, Args args) {
  const auto key = args.next();
  Trim trim;
  bool creates = true;
  while (!args.done() && args.peek() != "*") {
    if (args.accept("NOMKSTREAM")) {
      creates = false;
    } else if (!trim.accept(args) && !skip_idempotence_options(ctx, args)) {
      break;
    }
  }
  const RequestedId requested(args.done() ? "*" : args.next());
  trim.check(ctx);
  const Argv fields = args.rest();
  if (fields.empty() || fields.size() % 2 != 0) ctx.fail_arity();
  if (requested.is_zero()) fail("ERR The ID specified in XADD must be greater than 0-0");

  auto stream = ctx.db.write<Stream>(key);
  if (!stream.exists() && !creates) return ctx.reply.null();
  const StreamId id = requested.after(stream.exists() ? stream.get()->history().last_id : kLeastStreamId, ctx.now_ms());
  check_entry_size(fields);
  stream.append(id, fields, entries_per_block(ctx));
  stream.notify(EventClass::kStream, "xadd");
  const IdText id_text(id);
  const bool trimmed = trim.apply(ctx, stream) != 0;
  propagate_stream_write(ctx, stream, trimmed ? &trim : nullptr, id_text, fields);
  ctx.reply.bulk(id_text);
}

void xtrim(Context& ctx, Args args) {
  const auto key = args.next();
  Trim trim;
  while (trim.accept(args)) continue;
  args.expect_done();
  trim.check(ctx);
  auto stream = ctx.db.write<Stream>(key);
  const size_t removed = trim.apply(ctx, stream);
  if (removed != 0) propagate_stream_write(ctx, stream, &trim);
  ctx.reply.integer(static_cast<int64_t>(removed));
}

void xdel(Context& ctx, Args args) {
  auto stream = ctx.db.write<Stream>(args.next());
  if (!stream.exists()) return ctx.reply.integer(0);
  check_stream_ids(args.rest());
  const size_t length = stream.size();
  for (const auto id : args.rest()) delete_entry(stream, to_stream_id(id), References::kKeep);
  if (stream.size() != length) stream.notify(EventClass::kStream, "xdel");
  ctx.reply.integer(static_cast<int64_t>(length - stream.size()));
}

// "[KEEPREF | DELREF | ACKED] IDS numids id [id ...]", in either order.
struct DeletionRequest {
  explicit DeletionRequest(Args args) {
    while (!args.done()) {
      if (!references && (references = accept_references(args))) continue;
      if (args.remaining() < 2 || !args.accept("IDS")) fail(errors::kSyntax);
      const auto count =
          static_cast<size_t>(args.next_integer_in(1, INT64_MAX, "ERR Number of IDs must be a positive integer"));
      if (count > args.remaining()) fail("ERR The `numids` parameter must match the number of arguments");
      ids = args.take(count);
    }
    if (ids.empty()) fail("ERR IDS option is required");
  }

  std::optional<References> references;
  Argv ids;
};

template <bool kAcknowledges>
void xdelex(Context& ctx, Args args) {
  auto stream = ctx.db.write<Stream>(args.next());
  const std::string_view group_name = kAcknowledges ? args.next() : "";
  const DeletionRequest request(args);
  const ConsumerGroup* const group = kAcknowledges && stream.exists() ? stream.get()->find_group(group_name) : nullptr;
  const bool has_target = kAcknowledges ? group != nullptr : stream.exists();
  if (has_target) check_stream_ids(request.ids);
  const size_t length = stream.size();
  ctx.reply.array(request.ids.size());
  for (const auto text : request.ids) {
    Removal removal = Removal::kMissing;
    if (has_target && (!kAcknowledges || stream.remove_pending(*group, to_stream_id(text)))) {
      removal = delete_entry(stream, to_stream_id(text), request.references.value_or(References::kKeep));
      if (kAcknowledges && removal == Removal::kMissing) removal = Removal::kRemoved;
    }
    ctx.reply.integer(static_cast<int64_t>(removal));
  }
  if (stream.size() != length) stream.notify(EventClass::kStream, "xdel");
}

void xsetid(Context& ctx, Args args) {
  const auto key = args.next();
  const StreamId last_id = to_stream_id(args.next());
  std::optional<uint64_t> entries_added;
  StreamId deleted_id = kLeastStreamId;
  while (!args.done()) {
    if (args.accept("ENTRIESADDED")) {
      const int64_t count = args.next_integer();
      if (count < 0) fail("ERR entries_added must be positive");
      entries_added = count;
    } else if (args.accept("MAXDELETEDID")) {
      deleted_id = to_stream_id(args.next());
      if (last_id < deleted_id)
        fail("ERR The ID specified in XSETID is smaller than the provided max_deleted_entry_id");
    } else {
      fail(errors::kSyntax);
    }
  }
  auto stream = ctx.db.write<Stream>(key);
  if (!stream.exists()) fail(errors::kNoSuchKey);
  const Stream::History old = stream.get()->history();
  if (last_id < old.greatest_deleted_id)
    fail("ERR The ID specified in XSETID is smaller than current max_deleted_entry_id");
  if (last_id < stream.get()->top_id())
    fail("ERR The ID specified in XSETID is smaller than the target stream top item");
  if (entries_added && *entries_added < stream.size()) {
    fail("ERR The entries_added specified in XSETID is smaller than the target stream length");
  }
  stream.set_history({last_id, deleted_id != kLeastStreamId ? deleted_id : old.greatest_deleted_id,
                      entries_added.value_or(old.entries_added)});
  stream.notify(EventClass::kStream, "xsetid");
  ctx.reply.ok();
}

constexpr Command kStreamCommands[] = {
    {.name = "xadd",
     .arity = -5,
     .flags = kWrite | kDenyOom | kFast,
     .keys = {key_at(1, kUpdates)},
     .run = xadd,
     .syntax = "key [NOMKSTREAM] [KEEPREF | DELREF | ACKED] [<MAXLEN | MINID> [= | ~] threshold [LIMIT count]] <* | "
               "id> field value [field value ...]",
     .summary = "Add an entry to the end of a stream, and trim it if asked."},
    {.name = "xtrim",
     .arity = -4,
     .flags = kWrite,
     .keys = {key_at(1, kDeletes)},
     .run = xtrim,
     .syntax = "key <MAXLEN | MINID> [= | ~] threshold [LIMIT count] [KEEPREF | DELREF | ACKED]",
     .summary = "Remove the oldest entries of a stream."},
    {.name = "xdel",
     .arity = -3,
     .flags = kWrite | kFast,
     .keys = {key_at(1, kDeletes)},
     .run = xdel,
     .syntax = "key id [id ...]",
     .summary = "Remove entries from a stream."},
    {.name = "xdelex",
     .arity = -5,
     .flags = kWrite | kFast,
     .keys = {key_at(1, kDeletes)},
     .run = xdelex<false>,
     .syntax = "key [KEEPREF | DELREF | ACKED] IDS numids id [id ...]",
     .summary = "Remove entries from a stream, with a rule for those that groups still refer to."},
    {.name = "xackdel",
     .arity = -6,
     .flags = kWrite | kFast,
     .keys = {key_at(1, kUpdatesDeletes)},
     .run = xdelex<true>,
     .syntax = "key group [KEEPREF | DELREF | ACKED] IDS numids id [id ...]",
     .summary = "Acknowledge entries for a group, and remove them as XDELEX does."},
    {.name = "xsetid",
     .arity = -3,
     .flags = kWrite | kDenyOom | kFast,
     .keys = {key_at(1, kUpdates)},
     .run = xsetid,
     .syntax = "key last-id [ENTRIESADDED entries-added] [MAXDELETEDID max-deleted-id]",
     .summary = "Set the last id of a stream, and its counts of past entries."},
};

}  // namespace

void add_stream_commands(CommandTable& table) {
  table.add(Group::kStream, kStreamCommands);
  add_stream_read_commands(table);
  add_stream_group_commands(table);
  add_stream_pending_commands(table);
  add_stream_info_commands(table);
}

}  // namespace perigee
