#pragma once

// The long form of a List: Packed chunks of a few kilobytes, in one array with room at both ends.
//
// Each chunk carries the number of its first element. The numbers are consecutive but begin anywhere, so a change at
// either end renumbers nothing, and an index is found by binary search. A change in the middle renumbers and moves the
// chunks on whichever side has fewer, and merges neighbours that fit in one. No chunk is empty.

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "types/packed.h"

namespace perigee {

enum class ListEnd : uint8_t { kFront, kBack };

// Replaces `erased` elements (none or one) with `inserted`, at each of several places.
struct ListEdit {
  // In order, and as they are before the edit. Only an insertion may repeat one, or name the list's size.
  std::span<const size_t> indexes;
  size_t erased;
  std::span<const std::string_view> inserted;
};

class ListChunks {
 public:
  // With Packed's header this fills a size class. Only a lone element makes a chunk longer.
  static constexpr size_t kChunkBytes = 4096 - 8;

  struct Place {
    size_t chunk;
    size_t index;
  };

  static bool has_room(const Packed& chunk, size_t bytes) {
    return chunk.empty() || chunk.end() + bytes <= kChunkBytes;
  }
  static void push_onto(Packed& chunk, ListEnd end, std::string_view element) {
    chunk.insert(end == ListEnd::kFront ? 0 : chunk.end(), {element});
  }
  static void pop_from(Packed& chunk, ListEnd end, size_t count) {
    chunk.erase(end == ListEnd::kFront ? 0 : chunk.seek(chunk.size() - count), count);
  }
  // Does an edit that has one index, if the result fits. `first` is the index of the chunk's first element.
  static bool try_in_place(Packed& chunk, size_t first, const ListEdit& edit);

  size_t size() const { return size_; }
  size_t bytes() const;
  // The sum of the chunks' end().
  size_t payload() const { return payload_; }

  size_t chunk_count() const { return slots_.size() - head_; }
  const Packed& chunk(size_t number) const { return slots_[head_ + number].elements; }
  const Packed& chunk_at(ListEnd end) const { return chunk(end == ListEnd::kFront ? 0 : chunk_count() - 1); }
  // size() is placed at the end of the last chunk.
  Place locate(size_t index) const;

  void push(ListEnd end, std::string_view element);
  void pop(ListEnd end, size_t count);
  void attach(ListEnd end, Packed elements);
  Packed detach(ListEnd end);
  // Needs a chunk and an index.
  void apply(const ListEdit& edit);

 private:
  struct Slot {
    Packed elements;
    int64_t first = 0;
  };

  std::span<Slot> slots() { return std::span(slots_).subspan(head_); }
  Slot& slot_at(ListEnd end) { return end == ListEnd::kFront ? slots_[head_] : slots_.back(); }

  void count_in(const Packed& elements);
  void count_out(const Packed& elements);
  template <typename Change>
  void change_end(ListEnd end, const Change& change);

  void reallocate_slots(size_t front_room);
  // Makes `count` empty slots of the `old_count` empty ones at `number`.
  void resize_gap(size_t number, size_t old_count, size_t count);
  void fill_gap(size_t number, int64_t first, std::vector<Packed>& chunks);

  std::vector<Slot> slots_;
  size_t head_ = 0;  // the slots before it are room
  size_t size_ = 0;
  size_t payload_ = 0;
  size_t chunk_bytes_ = 0;
};

}  // namespace perigee
