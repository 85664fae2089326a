#include "commands/stream/trimming.h"

#include <algorithm>

#include "commands/stream/stream_text.h"
#include "engine/engine.h"
#include "engine/session.h"

namespace perigee {
namespace {

bool is_referenced(const Stream& stream, StreamId id) {
  return std::any_of(stream.groups().begin(), stream.groups().end(), [id](const auto& named) {
    return named.second.progress.last_delivered < id || named.second.find_pending(id) != nullptr;
  });
}

void remove_references(Writer<Stream>& stream, StreamId id) {
  for (const auto& [name, group] : stream.get()->groups()) stream.remove_pending(group, id);
}

Removal remove_entry(Writer<Stream>& stream, StreamId id, References references) {
  if (references == References::kDelete) remove_references(stream, id);
  if (references == References::kSpare && is_referenced(*stream.get(), id)) return Removal::kSpared;
  const auto place = stream.get()->locate(id);
  if (!place) return Removal::kMissing;
  stream.remove(*place, 1);
  return Removal::kRemoved;
}

}  // namespace

size_t entries_per_block(const Context& ctx) {
  const auto setting = static_cast<size_t>(ctx.engine.limits.stream_block_entries);
  // No block can hold more entries than it has bytes.
  return setting != 0 ? std::min(setting, StreamBlock::kMostBytes) : StreamBlock::kMostBytes;
}

std::optional<References> accept_references(Args& args) {
  if (args.accept("KEEPREF")) return References::kKeep;
  if (args.accept("DELREF")) return References::kDelete;
  if (args.accept("ACKED")) return References::kSpare;
  return std::nullopt;
}

Removal delete_entry(Writer<Stream>& stream, StreamId id, References references) {
  const Removal removal = remove_entry(stream, id, references);
  if (Stream::History history = stream.get()->history();
      removal == Removal::kRemoved && id > history.greatest_deleted_id) {
    history.greatest_deleted_id = id;
    stream.set_history(history);
  }
  return removal;
}

bool Trim::accept(Args& args) {
  if (!references_ && (references_ = accept_references(args))) return true;
  if (args.remaining() < 2) return false;
  if (args.accept("LIMIT")) {
    const int64_t limit = args.next_integer();
    if (limit < 0) fail("ERR The LIMIT argument must be >= 0.");
    limit_ = limit;
    return true;
  }
  const bool by_length = args.accept("MAXLEN");
  if (!by_length && !args.accept("MINID")) return false;
  if (is_requested()) fail("ERR syntax error, MAXLEN and MINID options at the same time are not compatible");
  approximate_ = args.remaining() >= 2 && args.accept("~");
  if (!approximate_ && args.remaining() >= 2) args.accept("=");
  if (by_length) {
    const int64_t length = args.next_integer();
    if (length < 0) fail("ERR The MAXLEN argument must be >= 0.");
    max_length_ = length;
  } else {
    min_id_ = to_stream_id(args.next());
  }
  return true;
}

void Trim::check(const Context& ctx) const {
  if (limit_.value_or(0) != 0 && !is_requested())
    fail("ERR syntax error, LIMIT cannot be used without specifying a trimming strategy");
  if (!is_requested() && ctx.command.name == "xtrim")
    fail("ERR syntax error, XTRIM must be called with a trimming strategy");
  // A Redis primary makes the threshold exact, but leaves the LIMIT in.
  if (limit_ && !approximate_ && !ctx.session.is_authoritative()) {
    fail("ERR syntax error, LIMIT cannot be used without the special ~ option");
  }
}

// How many entries of the first block should go. An approximate trim takes all or none.
size_t Trim::count_excess(const Stream& stream, const StreamBlock& first) const {
  if (max_length_) {
    const size_t excess = std::min(stream.size() - std::min(stream.size(), *max_length_), first.size());
    return approximate_ && excess < first.size() ? 0 : excess;
  }
  if (first.last_id() < min_id_) return first.size();
  size_t excess = 0;
  for (auto at = first.begin(); !approximate_ && first.id_at(at) < min_id_; at = first.next(at)) ++excess;
  return excess;
}

void Trim::remove_from_front(Writer<Stream>& stream, size_t limit) const {
  while (stream.size() != 0) {
    const StreamBlock& first = stream.get()->block(0);
    const size_t count = count_excess(*stream.get(), first);
    if (count == 0 || count > limit) return;
    limit -= count;
    StreamBlock::Offset at = first.begin();
    for (size_t i = 0; references_ == References::kDelete && i < count; ++i, at = first.next(at)) {
      remove_references(stream, first.id_at(at));
    }
    stream.remove({0, first.begin()}, count);
  }
}

void Trim::remove_unreferenced(Writer<Stream>& stream, size_t limit) const {
  // Nothing beyond the slowest group can go.
  StreamId last = kGreatestStreamId;
  for (const auto& [name, group] : stream.get()->groups()) last = std::min(last, group.progress.last_delivered);
  for (std::optional<StreamId> from = kLeastStreamId; from && limit > 0; --limit) {
    std::optional<StreamId> id;
    stream.get()->for_range({*from, last}, false, [&](const StreamEntry& entry) {
      if (!is_excess(entry.id, stream.size())) return false;
      if (!is_referenced(*stream.get(), entry.id)) id = entry.id;
      return !id;
    });
    if (!id) return;
    remove_entry(stream, *id, References::kKeep);
    from = id->next();
  }
}

size_t Trim::apply(const Context& ctx, Writer<Stream>& stream) const {
  const size_t length = stream.size();
  if (!is_requested() || length <= max_length_.value_or(0)) return 0;
  constexpr size_t kBlocksAtOnce = 100;
  const size_t given_limit = approximate_ ? limit_.value_or(kBlocksAtOnce * entries_per_block(ctx)) : 0;
  const size_t limit = given_limit != 0 ? given_limit : SIZE_MAX;
  references_ == References::kSpare ? remove_unreferenced(stream, limit) : remove_from_front(stream, limit);
  if (stream.size() != length) stream.notify(EventClass::kStream, "xtrim");
  return length - stream.size();
}

std::optional<std::string_view> Trim::references_keyword() const {
  if (references_ == References::kDelete) return "DELREF";
  if (references_ == References::kSpare) return "ACKED";
  return std::nullopt;
}

}  // namespace perigee
