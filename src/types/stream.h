#pragma once

// A log of entries in the order of their ids, with its consumer groups. The entries lie in blocks, none of them empty,
// and a counted tree finds the block for an id.
//
// To build one: append() the entries, set_history(), and for each group add_group() and then edit_group().

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "types/stream_block.h"
#include "types/stream_group.h"
#include "types/value_type.h"

namespace perigee {

class Stream {
 public:
  static constexpr ValueType kType = ValueType::kStream;

  // What a stream remembers of entries that may be gone.
  struct History {
    StreamId last_id{};
    StreamId greatest_deleted_id{};
    uint64_t entries_added = 0;
  };

  // An entry's position, good whenever the stream is as it was when the place was found.
  struct Place {
    size_t block;
    StreamBlock::Offset offset;
  };

  using Groups = StringMap<ConsumerGroup>;

  Stream clone(Random& random) const;
  size_t size() const { return state_ ? state_->size : 0; }
  size_t bytes() const;
  static std::string_view encoding() { return "stream"; }

  History history() const { return state_ ? state_->history : History(); }
  void set_history(const History& history) { state().history = history; }
  // Of the entries that remain. 0-0 if there is none.
  StreamId first_id() const;
  StreamId top_id() const;

  // Stops when the visitor returns false.
  void for_range(StreamRange range, bool reversed, FunctionRef<bool(const StreamEntry&)> visit) const;
  std::optional<StreamEntry> find(StreamId id) const;

  // The id is above every entry's. It becomes the last id, and counts as added.
  void append(StreamId id, StreamFields fields, size_t entries_per_block = StreamBlock::kMostEntries);
  // Takes back the last append(), all but its history.
  void pop_back();

  size_t block_count() const { return state_ ? state_->blocks.size() : 0; }
  size_t index_node_count() const { return state_ ? state_->blocks.node_count() : 0; }
  const StreamBlock& block(size_t index) const { return *state_->blocks.at(index)->block; }
  std::optional<Place> locate(StreamId id) const;
  // Some of one block's entries, but not all: for that, take the block.
  void erase(Place place, size_t count);
  void restore(Place place, std::string_view encoded);
  std::unique_ptr<StreamBlock> take_block(size_t index);
  void restore_block(size_t index, std::unique_ptr<StreamBlock> block);

  // In the order of their names. Groups never move.
  const Groups& groups() const;
  const ConsumerGroup* find_group(std::string_view name) const;
  // Returns the one that has the name already, if there is one.
  const ConsumerGroup& add_group(std::string_view name, ConsumerGroup::Progress progress);
  Groups::node_type take_group(const ConsumerGroup& group);
  void restore_group(Groups::node_type node);
  // Lets `change` have the ConsumerGroup&, and keeps bytes() right.
  template <typename Change>
  void edit_group(const ConsumerGroup& group, Change&& change) {
    state_->content_bytes -= group.bytes();
    change(const_cast<ConsumerGroup&>(group));
    state_->content_bytes += group.bytes();
  }

 private:
  struct BlockItem {
    StreamBlock* block;

    StreamId key() const { return block->base(); }
  };
  using Blocks = CountedTree<BlockItem, 256>;

  struct State {
    ~State();

    Blocks blocks;
    Groups groups;
    History history;
    size_t size = 0;
    size_t content_bytes = 0;  // of the blocks and the groups
  };

  State& state();
  // The last block whose base is not above `id`, or else the first. There must be one.
  Blocks::Position block_for(StreamId id) const;
  void edit_block(size_t index, FunctionRef<void(StreamBlock&)> change);

  std::unique_ptr<State> state_;
};

}  // namespace perigee
