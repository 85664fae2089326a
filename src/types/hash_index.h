#pragma once

// An index of pointers by hash: the untyped half of HashTable.
//
// The top 32 bits of a hash are its position. A directory maps the leading bits of a position to a segment, and the
// rest is scaled to a bucket in it. A segment holds at most about a thousand items, and grows, splits, shrinks or
// merges on its own (extendible hashing). So no step takes more than microseconds, and a lookup never has to try a
// second table.
//
// A bucket is one cache line: nine tags, taken from the low byte of the hash and compared all at once, and nine 48-bit
// pointers. An item that finds its bucket full goes to the next, and each bucket counts the items that passed it, so
// that a search knows when to stop and erasing leaves no tombstone.
//
// Positions keep their order through every resize. A scan cursor is therefore just a position, and an item that stays
// in the index for a whole scan is returned exactly once.
//
// An item can be marked, at no cost in memory, and the marked ones visited without touching the others. Some of
// them can be starred as well, and drawn at random.

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

#include "base/bytes.h"
#include "base/function_ref.h"
#include "base/random.h"

namespace perigee {

// As the low bits of a pointer.
enum class Marking : uint8_t { kNone = 0, kMarked = 1, kStarred = 3 };

class HashIndex {
 public:
  using KeyOf = std::string_view (*)(const void* item);
  using Visitor = FunctionRef<void(void* item)>;

  HashIndex(KeyOf key_of, uint64_t seed) : key_of_(key_of), seed_(seed) {}
  HashIndex(const HashIndex&) = delete;
  HashIndex& operator=(const HashIndex&) = delete;
  ~HashIndex() { clear(); }

  size_t size() const { return size_; }
  size_t marked() const { return marked_; }
  size_t starred() const { return starred_; }
  size_t bytes() const { return bucket_count_ * sizeof(Bucket) + directory_.capacity() * sizeof(Segment); }
  uint64_t hash(std::string_view key) const;

  // The first item with this hash's tag that `matches` accepts.
  template <typename Matches>
  void* find(uint64_t hash, const Matches& matches) const {
    const Slot slot = find_slot(hash, matches);
    return slot.bucket != nullptr ? slot.item() : nullptr;
  }

  // The two steps of a prefetch: the bucket, then the item that it suggests, which is returned unread.
  void prefetch(uint64_t hash) const {
    if (size_ == 0) return;
    const Segment& segment = directory_[directory_index(position_of(hash))];
    prefetch_line(&segment.buckets[segment.home(position_of(hash))]);
  }
  const void* guess(uint64_t hash) const {
    return find(hash, [](void* /*item*/) { return true; });
  }

  // Items are aligned to four bytes at least. The caller knows that the key is absent, or that the item is present.
  void insert(uint64_t hash, void* item, Marking marking);
  void replace(uint64_t hash, const void* item, void* replacement, Marking marking);
  void erase(uint64_t hash, const void* item);

  void clear();
  // Hands over the items of one segment, and says whether any segment is left. From then on the index is only good for
  // more of this, for_each() and clear().
  bool shed(Visitor take);
  void reserve(size_t count);
  void reseed(uint64_t seed);

  // Visitors must leave the index alone. A cursor begins and ends at zero, and fits 32 bits.
  void for_each(Visitor visit) const;
  uint64_t scan(uint64_t cursor, size_t count, Visitor visit) const;
  // One segment's marked items. A resize between calls may repeat some.
  uint64_t scan_marked(uint64_t cursor, Visitor visit) const;

  // Every item is equally likely. Null if there is none.
  void* random_item(Random& random) const;
  // Quick rather than uniform.
  void* random_starred(Random& random) const;

 private:
  static constexpr unsigned kSlots = 9;
  static constexpr uintptr_t kMark = 1;
  static constexpr uintptr_t kStar = 2;

  // mimalloc puts these on cache lines unasked. Asking for the alignment would cost a whole size class more.
  struct Bucket {
    uint8_t tags[kSlots];  // zero for a free slot
    uint8_t passed;        // sticks at its maximum
    char pointers[kSlots * 6];

    // A bit for each slot that has this tag.
    unsigned match(uint8_t tag) const {
#if defined(__SSE2__)
      const __m128i equal = _mm_cmpeq_epi8(load<__m128i>(this), _mm_set1_epi8(static_cast<char>(tag)));
      return static_cast<unsigned>(_mm_movemask_epi8(equal)) & ((1U << kSlots) - 1);
#else
      unsigned found = 0;
      for (unsigned i = 0; i < kSlots; ++i) found |= unsigned{tags[i] == tag} << i;
      return found;
#endif
    }
    unsigned occupied() const { return match(0) ^ ((1U << kSlots) - 1); }

    // Reads from two bytes early, so that the last pointer's load stays inside the bucket.
    uintptr_t pointer(unsigned slot) const {
      return load<uint64_t>(reinterpret_cast<const char*>(this) + offsetof(Bucket, pointers) + slot * 6 - 2) >> 16;
    }
    void set_pointer(unsigned slot, uintptr_t value) { std::memcpy(pointers + slot * 6, &value, 6); }
  };

  // Stands in the directory once for each prefix that it covers. Only the first copy keeps the counts.
  struct Segment {
    Bucket* buckets = nullptr;
    uint16_t size = 0;
    uint16_t marked = 0;
    uint16_t starred = 0;
    uint8_t bucket_count = 0;
    uint8_t depth = 0;

    unsigned home(uint32_t position) const {
      return static_cast<unsigned>((uint64_t{position << depth} * bucket_count) >> 32);
    }
    unsigned after(unsigned bucket) const { return bucket + 1 == bucket_count ? 0 : bucket + 1; }
  };

  struct Slot {
    Bucket* bucket = nullptr;
    unsigned index = 0;

    void* item() const { return item_of(bucket->pointer(index)); }
  };

  // An item on its way to another segment.
  struct Moving {
    uint64_t hash;
    uintptr_t pointer;
  };

  static void* item_of(uintptr_t pointer) { return reinterpret_cast<void*>(pointer & ~(kMark | kStar)); }
  static uint32_t position_of(uint64_t hash) { return static_cast<uint32_t>(hash >> 32); }
  static uint8_t tag_of(uint64_t hash) { return static_cast<uint8_t>(hash) != 0 ? static_cast<uint8_t>(hash) : 1; }
  size_t directory_index(uint32_t position) const { return uint64_t{position} >> (32 - depth_); }
  size_t span(const Segment& segment) const { return size_t{1} << (depth_ - segment.depth); }
  size_t first_index(uint32_t position) const {
    const size_t index = directory_index(position);
    return index & ~(span(directory_[index]) - 1);
  }

  template <typename Matches>
  Slot find_slot(uint64_t hash, const Matches& matches) const {
    if (size_ == 0) return {};
    const Segment& segment = directory_[directory_index(position_of(hash))];
    const unsigned home = segment.home(position_of(hash));
    unsigned at = home;
    do {
      Bucket& bucket = segment.buckets[at];
      for (unsigned hits = bucket.match(tag_of(hash)); hits != 0; hits &= hits - 1) {
        const Slot slot{&bucket, static_cast<unsigned>(std::countr_zero(hits))};
        if (matches(slot.item())) return slot;
      }
      if (bucket.passed == 0) break;
      at = segment.after(at);
    } while (at != home);
    return {};
  }

  template <typename Visit>
  static void visit_pointers(const Bucket& bucket, const Visit& visit);
  template <typename Visit>
  static void visit_segment(const Segment& segment, const Visit& visit);
  static void place(Segment& segment, Moving item);

  void count_marking(Segment& segment, uintptr_t pointer, int change);
  void collect(const Segment& segment, std::vector<Moving>& items) const;
  Segment make_segment(unsigned depth, size_t room);
  void install(size_t first, const Segment& segment);
  void release(const Segment& segment);
  void rebuild(size_t first, unsigned depth);
  void split(uint32_t position);
  void grow(uint32_t position);
  void shrink(size_t first);

  std::vector<Segment> directory_;
  KeyOf key_of_;
  uint64_t seed_;
  size_t size_ = 0;
  size_t marked_ = 0;
  size_t starred_ = 0;
  size_t bucket_count_ = 0;
  unsigned depth_ = 0;
};

}  // namespace perigee
