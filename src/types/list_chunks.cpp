#include "types/list_chunks.h"

#include <algorithm>

namespace perigee {
namespace {

size_t footprint_of_all(std::span<const std::string_view> elements) {
  size_t bytes = 0;
  for (const auto element : elements) bytes += Packed::footprint(element.size());
  return bytes;
}

void append_merging(std::vector<Packed>& chunks, Packed chunk) {
  if (chunk.empty()) return;
  if (!chunks.empty() && ListChunks::has_room(chunks.back(), chunk.end())) return chunks.back().append_all(chunk);
  chunks.push_back(std::move(chunk));
}

// The pieces are of even size, so that the next insertion finds room.
void append_in_pieces(std::vector<Packed>& chunks, std::span<const std::string_view> elements) {
  const size_t total = footprint_of_all(elements);
  const size_t target = total / (total / ListChunks::kChunkBytes + 1);
  while (!elements.empty()) {
    size_t count = 1;
    for (size_t bytes = Packed::footprint(elements[0].size()); count < elements.size() && bytes <= target; ++count) {
      bytes += Packed::footprint(elements[count].size());
      if (bytes > ListChunks::kChunkBytes) break;
    }
    Packed piece;
    piece.splice(0, 0, elements.first(count));
    append_merging(chunks, std::move(piece));
    elements = elements.subspan(count);
  }
}

std::vector<std::string_view> edited_elements(const Packed& chunk, size_t first, const ListEdit& edit) {
  std::vector<std::string_view> elements;
  elements.reserve(chunk.size() + edit.indexes.size() * edit.inserted.size());
  Packed::Offset offset = 0;
  size_t index = first;
  for (const size_t edited : edit.indexes) {
    for (; index < edited; ++index, offset = chunk.next(offset)) elements.push_back(chunk.at(offset));
    for (; index < edited + edit.erased; ++index) offset = chunk.next(offset);
    elements.insert(elements.end(), edit.inserted.begin(), edit.inserted.end());
  }
  for (; offset != chunk.end(); offset = chunk.next(offset)) elements.push_back(chunk.at(offset));
  return elements;
}

}  // namespace

bool ListChunks::try_in_place(Packed& chunk, size_t first, const ListEdit& edit) {
  if (edit.indexes.size() != 1) return false;
  const Packed::Offset offset = chunk.seek(edit.indexes[0] - first);
  const size_t freed = edit.erased != 0 ? chunk.next(offset) - offset : 0;
  if (chunk.end() - freed + footprint_of_all(edit.inserted) > kChunkBytes) return false;
  chunk.splice(offset, edit.erased, edit.inserted);
  return true;
}

size_t ListChunks::bytes() const {
  return allocation_size(sizeof(ListChunks)) + allocation_size(slots_.capacity() * sizeof(Slot)) + chunk_bytes_;
}

ListChunks::Place ListChunks::locate(size_t index) const {
  const auto live = std::span(slots_).subspan(head_);
  const int64_t wanted = live.front().first + static_cast<int64_t>(index);
  const auto after =
      std::partition_point(live.begin(), live.end(), [&](const Slot& slot) { return slot.first <= wanted; });
  return {static_cast<size_t>(after - 1 - live.begin()), static_cast<size_t>(wanted - after[-1].first)};
}

inline void ListChunks::count_in(const Packed& elements) {
  size_ += elements.size();
  payload_ += elements.end();
  chunk_bytes_ += elements.bytes();
}

inline void ListChunks::count_out(const Packed& elements) {
  size_ -= elements.size();
  payload_ -= elements.end();
  chunk_bytes_ -= elements.bytes();
}

template <typename Change>
void ListChunks::change_end(ListEnd end, const Change& change) {
  Slot& slot = slot_at(end);
  const auto size_before = static_cast<int64_t>(slot.elements.size());
  count_out(slot.elements);
  change(slot.elements);
  count_in(slot.elements);
  if (end == ListEnd::kFront) slot.first += size_before - static_cast<int64_t>(slot.elements.size());
}

void ListChunks::push(ListEnd end, std::string_view element) {
  if (size_ != 0 && has_room(chunk_at(end), Packed::footprint(element.size()))) {
    return change_end(end, [&](Packed& elements) { push_onto(elements, end, element); });
  }
  Packed fresh;
  fresh.append({element});
  attach(end, std::move(fresh));
}

void ListChunks::pop(ListEnd end, size_t count) {
  while (count != 0 && chunk_at(end).size() <= count) count -= detach(end).size();
  if (count != 0) change_end(end, [&](Packed& elements) { pop_from(elements, end, count); });
}

void ListChunks::attach(ListEnd end, Packed elements) {
  if (elements.empty()) return;
  const bool at_front = end == ListEnd::kFront;
  if (size_ != 0 && has_room(chunk_at(end), elements.end())) {
    return change_end(end, [&](Packed& outermost) {
      if (at_front) std::swap(outermost, elements);
      outermost.append_all(elements);
    });
  }
  const int64_t origin = size_ != 0 ? slots().front().first : 0;
  const int64_t first = origin + (at_front ? -static_cast<int64_t>(elements.size()) : static_cast<int64_t>(size_));
  resize_gap(at_front ? 0 : chunk_count(), 0, 1);
  count_in(elements);
  slot_at(end) = {std::move(elements), first};
}

Packed ListChunks::detach(ListEnd end) {
  Packed elements = std::move(slot_at(end).elements);
  count_out(elements);
  resize_gap(end == ListEnd::kFront ? 0 : chunk_count() - 1, 1, 0);
  return elements;
}

void ListChunks::apply(const ListEdit& edit) {
  // One more chunk on each side, to merge with.
  const size_t begin = std::max<size_t>(locate(edit.indexes.front()).chunk, 1) - 1;
  const size_t end = std::min(locate(edit.indexes.back()).chunk + 2, chunk_count());
  const int64_t origin = slots().front().first;
  const int64_t first_number = slots()[begin].first;

  std::vector<Packed> result;
  result.reserve(end - begin + 1);
  auto pending = edit.indexes;
  for (size_t number = begin; number < end; ++number) {
    Packed elements = std::move(slots()[number].elements);
    count_out(elements);
    const auto first = static_cast<size_t>(slots()[number].first - origin);
    const auto past =
        number + 1 == end ? pending.end() : std::lower_bound(pending.begin(), pending.end(), first + elements.size());
    const ListEdit here{{pending.begin(), past}, edit.erased, edit.inserted};
    pending = {past, pending.end()};
    if (here.indexes.empty() || try_in_place(elements, first, here)) {
      append_merging(result, std::move(elements));
    } else {
      append_in_pieces(result, edited_elements(elements, first, here));
    }
  }
  resize_gap(begin, end - begin, result.size());
  fill_gap(begin, first_number, result);
}

void ListChunks::reallocate_slots(size_t front_room) {
  std::vector<Slot> fresh;
  fresh.reserve(front_room + chunk_count() + chunk_count() / 2 + 1);
  fresh.resize(front_room);
  std::move(slots().begin(), slots().end(), std::back_inserter(fresh));
  slots_ = std::move(fresh);
  head_ = front_room;
}

void ListChunks::resize_gap(size_t number, size_t old_count, size_t count) {
  if (count == old_count) return;
  const auto at = [&](size_t chunk_number) { return slots_.begin() + static_cast<ptrdiff_t>(head_ + chunk_number); };
  const size_t after = chunk_count() - number - old_count;
  if (number < after && count > old_count) {
    const size_t added = count - old_count;
    if (head_ < added) reallocate_slots(added + chunk_count() / 2);
    head_ -= added;
    std::move(at(added), at(added + number), at(0));
  } else if (number < after) {
    std::move_backward(at(0), at(number), at(number + old_count - count));
    head_ += old_count - count;
  } else if (count > old_count) {
    slots_.resize(slots_.size() + count - old_count);
    std::move_backward(at(number + old_count), at(number + old_count + after), slots_.end());
  } else {
    slots_.erase(at(number + count), at(number + old_count));
  }
  if (slots_.capacity() > 4 * chunk_count() + 4) reallocate_slots(chunk_count() / 2);
}

void ListChunks::fill_gap(size_t number, int64_t first, std::vector<Packed>& chunks) {
  for (Packed& elements : chunks) {
    const auto count = static_cast<int64_t>(elements.size());
    count_in(elements);
    slots()[number++] = {std::move(elements), first};
    first += count;
  }
  if (number == chunk_count() || slots()[number].first == first) return;
  const int64_t excess = first - slots()[number].first;
  if (number < chunk_count() - number) {
    for (Slot& slot : slots().first(number)) slot.first -= excess;
  } else {
    for (Slot& slot : slots().subspan(number)) slot.first += excess;
  }
}

}  // namespace perigee
