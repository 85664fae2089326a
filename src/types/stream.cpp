#include "types/stream.h"

namespace perigee {

Stream::State::~State() {
  for (const BlockItem& item : blocks) delete item.block;
}

Stream::State& Stream::state() {
  if (!state_) state_ = std::make_unique<State>();
  return *state_;
}

Stream Stream::clone(Random& /*random*/) const {
  Stream copy;
  copy.set_history(history());
  for (size_t i = 0; i < block_count(); ++i) copy.restore_block(i, std::make_unique<StreamBlock>(block(i)));
  for (const auto& named : groups()) {
    copy.edit_group(copy.add_group(named.first, {}), [&](ConsumerGroup& group) { group.copy_from(named.second); });
  }
  return copy;
}

size_t Stream::bytes() const {
  return state_ ? allocation_size(sizeof(State)) + state_->blocks.bytes() + state_->content_bytes : 0;
}

StreamId Stream::first_id() const { return size() != 0 ? block(0).id_at(block(0).begin()) : kLeastStreamId; }

StreamId Stream::top_id() const { return size() != 0 ? block(block_count() - 1).last_id() : kLeastStreamId; }

Stream::Blocks::Position Stream::block_for(StreamId id) const {
  const Blocks& blocks = state_->blocks;
  if (const auto last = blocks.at(blocks.size() - 1); last->key() <= id) return {blocks.size() - 1, last};
  auto [rank, item] = blocks.partition_point([id](StreamId base) { return base <= id; });
  return rank == 0 ? Blocks::Position{0, item} : Blocks::Position{rank - 1, --item};
}

void Stream::for_range(StreamRange range, bool reversed, FunctionRef<bool(const StreamEntry&)> visit) const {
  if (size() == 0 || range.first > range.last) return;
  const auto offer = [&](const StreamEntry& entry) {
    return entry.id >= range.first && entry.id <= range.last && visit(entry);
  };
  for (auto item = block_for(reversed ? range.last : range.first).item; item; reversed ? --item : ++item) {
    const StreamBlock& block = *item->block;
    if (reversed) {
      const auto beyond = range.last.next();
      for (auto at = beyond ? block.lower_bound(*beyond) : block.end(); at != block.begin();) {
        at = block.previous(at);
        if (!offer(block.at(at))) return;
      }
    } else {
      for (auto at = block.lower_bound(range.first); at != block.end(); at = block.next(at)) {
        if (!offer(block.at(at))) return;
      }
    }
  }
}

std::optional<Stream::Place> Stream::locate(StreamId id) const {
  if (size() == 0) return std::nullopt;
  const auto [index, item] = block_for(id);
  const StreamBlock::Offset offset = item->block->lower_bound(id);
  if (offset == item->block->end() || item->block->id_at(offset) != id) return std::nullopt;
  return Place{index, offset};
}

std::optional<StreamEntry> Stream::find(StreamId id) const {
  const auto place = locate(id);
  return place ? std::optional(block(place->block).at(place->offset)) : std::nullopt;
}

inline void Stream::edit_block(size_t index, FunctionRef<void(StreamBlock&)> change) {
  StreamBlock& block = *state_->blocks.at(index)->block;
  state_->size -= block.size();
  state_->content_bytes -= block.bytes();
  change(block);
  state_->size += block.size();
  state_->content_bytes += block.bytes();
}

void Stream::append(StreamId id, StreamFields fields, size_t entries_per_block) {
  if (size() == 0 || !block(block_count() - 1).has_room(fields, entries_per_block)) {
    restore_block(block_count(), std::make_unique<StreamBlock>(id, fields));
  }
  edit_block(block_count() - 1, [&](StreamBlock& last) { last.push_back(id, fields); });
  state_->history.last_id = id;
  ++state_->history.entries_added;
}

void Stream::pop_back() {
  const size_t last = block_count() - 1;
  edit_block(last, [](StreamBlock& block) { block.pop_back(); });
  if (block(last).size() == 0) take_block(last);
}

void Stream::erase(Place place, size_t count) {
  edit_block(place.block, [&](StreamBlock& block) { block.erase(place.offset, count); });
}

void Stream::restore(Place place, std::string_view encoded) {
  edit_block(place.block, [&](StreamBlock& block) { block.restore(place.offset, encoded); });
}

std::unique_ptr<StreamBlock> Stream::take_block(size_t index) {
  std::unique_ptr<StreamBlock> block(state_->blocks.at(index)->block);
  state_->blocks.erase(index);
  state_->size -= block->size();
  state_->content_bytes -= block->bytes();
  return block;
}

void Stream::restore_block(size_t index, std::unique_ptr<StreamBlock> block) {
  state().size += block->size();
  state_->content_bytes += block->bytes();
  state_->blocks.insert(index, {block.release()});
}

const Stream::Groups& Stream::groups() const {
  static const Groups kNone;
  return state_ ? state_->groups : kNone;
}

const ConsumerGroup* Stream::find_group(std::string_view name) const {
  const auto found = groups().find(name);
  return found != groups().end() ? &found->second : nullptr;
}

const ConsumerGroup& Stream::add_group(std::string_view name, ConsumerGroup::Progress progress) {
  const auto [place, added] = state().groups.try_emplace(std::string(name));
  if (added) {
    place->second.name = place->first;
    place->second.progress = progress;
    state_->content_bytes += place->second.bytes();
  }
  return place->second;
}

Stream::Groups::node_type Stream::take_group(const ConsumerGroup& group) {
  state_->content_bytes -= group.bytes();
  return state_->groups.extract(state_->groups.find(group.name));
}

void Stream::restore_group(Groups::node_type node) {
  state_->content_bytes += node.mapped().bytes();
  state_->groups.insert(std::move(node));
}

}  // namespace perigee
