#include "types/hash_index.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>

namespace perigee {
namespace {

// Steps of a half and a third keep a growing segment between 55% and 83% full.
constexpr uint8_t kBucketCounts[] = {1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128};
constexpr size_t kMostBuckets = 128;
constexpr uint64_t kPositions = uint64_t{1} << 32;

constexpr size_t capacity_of(size_t bucket_count) { return bucket_count * 15 / 2; }

}  // namespace

uint64_t HashIndex::hash(std::string_view key) const { return XXH3_64bits_withSeed(key.data(), key.size(), seed_); }

template <typename Visit>
void HashIndex::visit_pointers(const Bucket& bucket, const Visit& visit) {
  for (unsigned slots = bucket.occupied(); slots != 0; slots &= slots - 1)
    visit(bucket.pointer(std::countr_zero(slots)));
}

// Fetches the items of the next buckets while it visits these.
template <typename Visit>
void HashIndex::visit_segment(const Segment& segment, const Visit& visit) {
  constexpr unsigned kLookahead = 2;
  for (unsigned i = 0; i < segment.bucket_count + kLookahead; ++i) {
    if (i < segment.bucket_count) {
      visit_pointers(segment.buckets[i], [](uintptr_t pointer) { prefetch_line(item_of(pointer)); });
    }
    if (i >= kLookahead) visit_pointers(segment.buckets[i - kLookahead], visit);
  }
}

inline void HashIndex::place(Segment& segment, Moving item) {
  for (unsigned at = segment.home(position_of(item.hash));; at = segment.after(at)) {
    Bucket& bucket = segment.buckets[at];
    if (const unsigned free = bucket.match(0); free != 0) {
      const auto slot = static_cast<unsigned>(std::countr_zero(free));
      bucket.tags[slot] = tag_of(item.hash);
      bucket.set_pointer(slot, item.pointer);
      break;
    }
    if (bucket.passed != UINT8_MAX) ++bucket.passed;
  }
  ++segment.size;
  segment.marked += item.pointer & kMark;
  segment.starred += (item.pointer & kStar) / kStar;
}

inline void HashIndex::count_marking(Segment& segment, uintptr_t pointer, int change) {
  if ((pointer & kMark) == 0) return;
  segment.marked += change;
  marked_ += change;
  if ((pointer & kStar) == 0) return;
  segment.starred += change;
  starred_ += change;
}

void HashIndex::insert(uint64_t hash, void* item, Marking marking) {
  if (directory_.empty()) directory_.push_back(make_segment(0, 1));
  const uint32_t position = position_of(hash);
  Segment* segment = &directory_[first_index(position)];
  while (segment->size >= capacity_of(segment->bucket_count)) {
    grow(position);
    segment = &directory_[first_index(position)];
  }
  place(*segment, {hash, reinterpret_cast<uintptr_t>(item) | static_cast<uintptr_t>(marking)});
  ++size_;
  marked_ += marking != Marking::kNone ? 1 : 0;
  starred_ += marking == Marking::kStarred ? 1 : 0;
}

void HashIndex::replace(uint64_t hash, const void* item, void* replacement, Marking marking) {
  const Slot slot = find_slot(hash, [item](const void* other) { return other == item; });
  const uintptr_t pointer = reinterpret_cast<uintptr_t>(replacement) | static_cast<uintptr_t>(marking);
  Segment& segment = directory_[first_index(position_of(hash))];
  count_marking(segment, slot.bucket->pointer(slot.index), -1);
  count_marking(segment, pointer, 1);
  slot.bucket->set_pointer(slot.index, pointer);
}

void HashIndex::erase(uint64_t hash, const void* item) {
  const Slot slot = find_slot(hash, [item](const void* other) { return other == item; });
  const size_t first = first_index(position_of(hash));
  Segment& segment = directory_[first];
  for (unsigned at = segment.home(position_of(hash)); &segment.buckets[at] != slot.bucket; at = segment.after(at)) {
    if (segment.buckets[at].passed != UINT8_MAX) --segment.buckets[at].passed;
  }
  count_marking(segment, slot.bucket->pointer(slot.index), -1);
  slot.bucket->tags[slot.index] = 0;
  --segment.size;
  --size_;
  if (segment.size < segment.bucket_count * 2 && (segment.bucket_count > 1 || segment.depth > 0)) shrink(first);
}

void HashIndex::clear() {
  for (size_t i = 0; i < directory_.size(); i += span(directory_[i])) release(directory_[i]);
  directory_ = std::vector<Segment>();
  size_ = marked_ = starred_ = depth_ = 0;
}

bool HashIndex::shed(Visitor take) {
  if (directory_.empty()) return false;
  const size_t first = directory_.size() - span(directory_.back());
  visit_segment(directory_[first], [&](uintptr_t pointer) { take(item_of(pointer)); });
  release(directory_[first]);
  directory_.resize(first);
  return first != 0;
}

void HashIndex::reserve(size_t count) {
  if (size_ != 0) return;
  clear();
  // Segments fill unevenly, so each gets room to spare.
  const auto with_margin = [](size_t items) { return items + items / 8; };
  while (with_margin(count >> depth_) > capacity_of(kMostBuckets)) ++depth_;
  directory_.resize(size_t{1} << depth_);
  for (Segment& segment : directory_)
    segment = make_segment(depth_, depth_ == 0 ? count : with_margin(count >> depth_));
}

void HashIndex::reseed(uint64_t seed) {
  seed_ = seed;
  std::vector<Moving> items;
  for (size_t i = 0; i < directory_.size(); i += span(directory_[i])) collect(directory_[i], items);
  // Sorted, so that the new layout depends on the keys and the seed alone.
  std::sort(items.begin(), items.end(), [](const Moving& a, const Moving& b) { return a.hash < b.hash; });
  clear();
  if (!items.empty()) reserve(items.size());
  for (const Moving& item : items)
    insert(item.hash, item_of(item.pointer), static_cast<Marking>(item.pointer & (kMark | kStar)));
}

void HashIndex::collect(const Segment& segment, std::vector<Moving>& items) const {
  visit_segment(segment, [&](uintptr_t pointer) { items.push_back({hash(key_of_(item_of(pointer))), pointer}); });
}

HashIndex::Segment HashIndex::make_segment(unsigned depth, size_t room) {
  const uint8_t count = *std::find_if(std::begin(kBucketCounts), std::end(kBucketCounts) - 1,
                                      [room](uint8_t buckets) { return capacity_of(buckets) >= room; });
  static_assert(sizeof(Bucket) == 64);
  const Segment segment{.buckets = new Bucket[count](), .bucket_count = count, .depth = static_cast<uint8_t>(depth)};
  bucket_count_ += count;
  return segment;
}

void HashIndex::install(size_t first, const Segment& segment) {
  std::fill_n(&directory_[first], span(segment), segment);
}

void HashIndex::release(const Segment& segment) {
  bucket_count_ -= segment.bucket_count;
  delete[] segment.buckets;
}

// Replaces the segments under one prefix of `depth` bits with a single segment that has room for one more item.
void HashIndex::rebuild(size_t first, unsigned depth) {
  const size_t end = first + (size_t{1} << (depth_ - depth));
  std::vector<Moving> items;
  items.reserve(directory_[first].size);
  for (size_t i = first; i < end; i += span(directory_[i])) collect(directory_[i], items);
  Segment rebuilt = make_segment(depth, items.size() + items.size() / 8 + 1);
  for (const Moving& item : items) place(rebuilt, item);
  for (size_t i = first; i < end; i += span(directory_[i])) release(directory_[i]);
  install(first, rebuilt);
}

void HashIndex::split(uint32_t position) {
  if (directory_[directory_index(position)].depth == depth_) {
    std::vector<Segment> doubled(directory_.size() * 2);
    for (size_t i = 0; i < doubled.size(); ++i) doubled[i] = directory_[i / 2];
    directory_ = std::move(doubled);
    ++depth_;
  }
  const size_t first = first_index(position);
  const Segment old = directory_[first];
  std::vector<Moving> items;
  items.reserve(old.size);
  collect(old, items);
  const auto half_of = [&](const Moving& item) { return (position_of(item.hash) << old.depth) >> 31; };
  size_t counts[2] = {};
  for (const Moving& item : items) ++counts[half_of(item)];
  const auto make_half = [&](size_t count) { return make_segment(old.depth + 1, count + count / 4); };
  Segment halves[2] = {make_half(counts[0]), make_half(counts[1])};
  for (const Moving& item : items) place(halves[half_of(item)], item);
  release(old);
  install(first, halves[0]);
  install(first + span(halves[0]), halves[1]);
}

void HashIndex::grow(uint32_t position) {
  const size_t first = first_index(position);
  directory_[first].bucket_count == kMostBuckets ? split(position) : rebuild(first, directory_[first].depth);
}

void HashIndex::shrink(size_t first) {
  const Segment& segment = directory_[first];
  const size_t sibling = first ^ span(segment);
  const bool merges = segment.depth > 0 && directory_[sibling].depth == segment.depth &&
                      segment.size + directory_[sibling].size <= capacity_of(kMostBuckets) / 2;
  if (merges) {
    rebuild(std::min(first, sibling), segment.depth - 1);
  } else if (segment.bucket_count > 1) {
    rebuild(first, segment.depth);
  }
  // The directory is cut down only once it outweighs the buckets, which keeps this check off the common path.
  if (directory_.size() <= bucket_count_ / 4) return;
  unsigned deepest = 0;
  for (size_t i = 0; i < directory_.size(); i += span(directory_[i]))
    deepest = std::max<unsigned>(deepest, directory_[i].depth);
  if (deepest == depth_) return;
  std::vector<Segment> smaller(size_t{1} << deepest);
  for (size_t i = 0; i < smaller.size(); ++i) smaller[i] = directory_[i << (depth_ - deepest)];
  directory_ = std::move(smaller);
  depth_ = deepest;
}

void HashIndex::for_each(Visitor visit) const {
  for (size_t i = 0; i < directory_.size(); i += span(directory_[i])) {
    visit_segment(directory_[i], [&](uintptr_t pointer) { visit(item_of(pointer)); });
  }
}

uint64_t HashIndex::scan(uint64_t cursor, size_t count, Visitor visit) const {
  if (size_ == 0) return 0;
  for (size_t visited = 0; cursor < kPositions && visited < count;) {
    const Segment& segment = directory_[directory_index(cursor)];
    const unsigned first = segment.home(cursor);
    const auto homes =
        static_cast<unsigned>(std::min<size_t>((count - visited) / kSlots + 1, segment.bucket_count - first));

    // The first position whose home lies beyond these buckets.
    const uint64_t width = kPositions >> segment.depth;
    const uint64_t end =
        (cursor & ~(width - 1)) + ((first + homes) * width + segment.bucket_count - 1) / segment.bucket_count;

    unsigned at = first;
    for (unsigned step = 1; step <= segment.bucket_count; ++step, at = segment.after(at)) {
      visit_pointers(segment.buckets[at], [&](uintptr_t pointer) {
        const uint32_t position = position_of(hash(key_of_(item_of(pointer))));
        if (position < cursor || position >= end) return;
        visit(item_of(pointer));
        ++visited;
      });
      if (step >= homes && segment.buckets[at].passed == 0) break;
    }
    cursor = end;
  }
  return cursor < kPositions ? cursor : 0;
}

uint64_t HashIndex::scan_marked(uint64_t cursor, Visitor visit) const {
  if (marked_ == 0 || cursor >= kPositions) return 0;
  size_t index = first_index(cursor);
  while (index < directory_.size() && directory_[index].marked == 0) index += span(directory_[index]);
  if (index == directory_.size()) return 0;
  const Segment& segment = directory_[index];
  for (unsigned i = 0; i < segment.bucket_count; ++i) {
    visit_pointers(segment.buckets[i], [&](uintptr_t pointer) {
      if ((pointer & kMark) != 0) visit(item_of(pointer));
    });
  }
  return (uint64_t{index + span(segment)} << (32 - depth_)) % kPositions;
}

void* HashIndex::random_item(Random& random) const {
  if (size_ == 0) return nullptr;
  // Draws from all the slots that could exist until it meets an item, so that crowded places get no advantage.
  const size_t buckets_each = depth_ == 0 ? directory_[0].bucket_count : kMostBuckets;
  while (true) {
    const size_t index = random.below(directory_.size());
    const Segment& segment = directory_[index];
    const size_t draw = random.below(buckets_each * kSlots);
    if ((index & (span(segment) - 1)) != 0 || draw / kSlots >= segment.bucket_count) continue;
    const Slot slot{&segment.buckets[draw / kSlots], static_cast<unsigned>(draw % kSlots)};
    if (slot.bucket->tags[slot.index] != 0) return slot.item();
  }
}

void* HashIndex::random_starred(Random& random) const {
  if (starred_ == 0) return nullptr;
  size_t index = first_index(position_of(random.next()));
  while (directory_[index].starred == 0) index = (index + span(directory_[index])) % directory_.size();
  const Segment& segment = directory_[index];
  for (auto at = static_cast<unsigned>(random.below(segment.bucket_count));; at = segment.after(at)) {
    uintptr_t found[kSlots];
    size_t count = 0;
    visit_pointers(segment.buckets[at], [&](uintptr_t pointer) {
      if ((pointer & kStar) != 0) found[count++] = pointer;
    });
    if (count > 0) return item_of(found[random.below(count)]);
  }
}

}  // namespace perigee
