#include "types/stream_group.h"

namespace perigee {

size_t ConsumerGroup::bytes() const {
  return named_node_bytes<ConsumerGroup>(name) + pending_.bytes() + consumer_bytes_;
}

void ConsumerGroup::copy_from(const ConsumerGroup& other) {
  progress = other.progress;
  for (const auto& [consumer_name, consumer] : other.consumers_) add_consumer(consumer_name, consumer.times);
  for (PendingEntry entry : other.pending_) {
    entry.consumer = find_consumer(entry.consumer->name);
    set_pending(entry);
  }
}

const Consumer* ConsumerGroup::find_consumer(std::string_view consumer_name) const {
  const auto found = consumers_.find(consumer_name);
  return found != consumers_.end() ? &found->second : nullptr;
}

const Consumer& ConsumerGroup::add_consumer(std::string_view consumer_name, Consumer::Times times) {
  const auto [place, added] = consumers_.try_emplace(std::string(consumer_name));
  if (added) {
    place->second.name = place->first;
    place->second.times = times;
    consumer_bytes_ += named_node_bytes<Consumer>(consumer_name);
  }
  return place->second;
}

ConsumerGroup::Consumers::node_type ConsumerGroup::take_consumer(const Consumer& consumer) {
  consumer_bytes_ -= named_node_bytes<Consumer>(consumer.name);
  return consumers_.extract(consumers_.find(consumer.name));
}

void ConsumerGroup::restore_consumer(Consumers::node_type node) {
  consumer_bytes_ += named_node_bytes<Consumer>(node.key());
  consumers_.insert(std::move(node));
}

const PendingEntry* ConsumerGroup::find_pending(StreamId id) const {
  const auto item = seek_pending(pending_, id).item;
  return item && item->id == id ? &*item : nullptr;
}

void ConsumerGroup::link(const PendingEntry& entry) {
  auto& ids = const_cast<Consumer*>(entry.consumer)->pending;
  consumer_bytes_ -= ids.bytes();
  ids.insert(seek_pending(ids, entry.id).rank, {entry.id});
  consumer_bytes_ += ids.bytes();
}

void ConsumerGroup::unlink(const PendingEntry& entry) {
  auto& ids = const_cast<Consumer*>(entry.consumer)->pending;
  consumer_bytes_ -= ids.bytes();
  ids.erase(seek_pending(ids, entry.id).rank);
  consumer_bytes_ += ids.bytes();
}

std::optional<PendingEntry> ConsumerGroup::set_pending(const PendingEntry& entry) {
  const auto [rank, item] = seek_pending(pending_, entry.id);
  if (!item || item->id != entry.id) {
    pending_.insert(rank, entry);
    link(entry);
    return std::nullopt;
  }
  if (item->consumer != entry.consumer) {
    unlink(*item);
    link(entry);
  }
  return std::exchange(*item, entry);
}

std::optional<PendingEntry> ConsumerGroup::erase_pending(StreamId id) {
  const auto [rank, item] = seek_pending(pending_, id);
  if (!item || item->id != id) return std::nullopt;
  const PendingEntry erased = *item;
  unlink(erased);
  pending_.erase(rank);
  return erased;
}

}  // namespace perigee
