#include "store/stream_writer.h"

namespace perigee {

Stream& Writer<Stream>::edit_entries() {
  change_kind = Event::Kind::kKeyChanged;
  return edit();
}

template <typename Inverse>
void Writer<Stream>::on_group_rollback(const ConsumerGroup& group, Inverse inverse) {
  if (!journalling()) return;
  on_rollback(
      [group = &group, inverse = std::move(inverse)](Stream& stream) mutable { stream.edit_group(*group, inverse); });
}

void Writer<Stream>::append(StreamId id, StreamFields fields, size_t entries_per_block) {
  Stream& stream = edit_entries();
  const Stream::History history = stream.history();
  stream.append(id, fields, entries_per_block);
  if (!journalling()) return;
  on_rollback([history](Stream& grown) {
    grown.pop_back();
    grown.set_history(history);
  });
}

void Writer<Stream>::remove(Stream::Place place, size_t count) {
  Stream& stream = edit_entries();
  const StreamBlock& block = stream.block(place.block);
  if (count == block.size()) {
    auto taken = stream.take_block(place.block);
    if (!journalling()) return;
    return on_rollback([index = place.block, taken = std::move(taken)](Stream& rest) mutable {
      rest.restore_block(index, std::move(taken));
    });
  }
  // A rollback puts them back last first, so they all go to the one place.
  StreamBlock::Offset offset = place.offset;
  for (size_t i = 0; journalling() && i < count; ++i, offset = block.next(offset)) {
    on_rollback([place, encoded = keep(block.encoded(offset))](Stream& rest) { rest.restore(place, encoded); });
  }
  stream.erase(place, count);
}

void Writer<Stream>::set_history(const Stream::History& history) {
  Stream& stream = edit();
  if (journalling()) on_rollback([old = stream.history()](Stream& changed) { changed.set_history(old); });
  stream.set_history(history);
}

void Writer<Stream>::add_group(std::string_view name, ConsumerGroup::Progress progress) {
  const ConsumerGroup* const group = &(exists() ? edit() : edit_entries()).add_group(name, progress);
  if (journalling()) on_rollback([group](Stream& stream) { stream.take_group(*group); });
}

void Writer<Stream>::remove_group(const ConsumerGroup& group) {
  if (!change_kind) change_kind = Event::Kind::kKeyReady;
  auto taken = edit().take_group(group);
  if (!journalling()) return;
  on_rollback([taken = std::move(taken)](Stream& stream) mutable { stream.restore_group(std::move(taken)); });
}

void Writer<Stream>::set_progress(const ConsumerGroup& group, ConsumerGroup::Progress progress) {
  edit().edit_group(group, [&](ConsumerGroup& edited) {
    const auto old = std::exchange(edited.progress, progress);
    on_group_rollback(group, [old](ConsumerGroup& changed) { changed.progress = old; });
  });
}

const Consumer& Writer<Stream>::add_consumer(const ConsumerGroup& group, std::string_view name, UnixMs now) {
  const Consumer* consumer = nullptr;
  edit().edit_group(group, [&](ConsumerGroup& edited) { consumer = &edited.add_consumer(name, {.seen = now}); });
  on_group_rollback(group, [consumer](ConsumerGroup& changed) { changed.take_consumer(*consumer); });
  return *consumer;
}

void Writer<Stream>::remove_consumer(const ConsumerGroup& group, const Consumer& consumer) {
  while (!consumer.pending.empty()) remove_pending(group, consumer.pending.begin()->id);
  edit().edit_group(group, [&](ConsumerGroup& edited) {
    on_group_rollback(group, [taken = edited.take_consumer(consumer)](ConsumerGroup& changed) mutable {
      changed.restore_consumer(std::move(taken));
    });
  });
}

void Writer<Stream>::set_times(const Consumer& consumer, Consumer::Times times) {
  if (journalling()) store().journal.add([consumer = &consumer, old = consumer.times] { consumer->times = old; });
  consumer.times = times;
}

void Writer<Stream>::set_pending(const ConsumerGroup& group, const PendingEntry& entry) {
  edit().edit_group(group, [&](ConsumerGroup& edited) {
    on_group_rollback(group, [id = entry.id, old = edited.set_pending(entry)](ConsumerGroup& changed) {
      old ? changed.set_pending(*old) : changed.erase_pending(id);
    });
  });
}

bool Writer<Stream>::remove_pending(const ConsumerGroup& group, StreamId id) {
  const PendingEntry* const found = group.find_pending(id);
  if (found == nullptr) return false;
  on_group_rollback(group, [old = *found](ConsumerGroup& changed) { changed.set_pending(old); });
  edit().edit_group(group, [id](ConsumerGroup& edited) { edited.erase_pending(id); });
  return true;
}

}  // namespace perigee
