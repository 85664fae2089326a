#pragma once

// Members with scores, in the order of score and then of bytes.
//
// Up to 128 members of up to 64 bytes are packed in order. Each element is a count of score bytes, that many of the
// score's high bytes (a small whole number needs two or three), and the member.
//
// A larger one keeps each member and its score in one allocation, with a hash table to find it and a counted tree of
// pointers for the order. It never goes back to being packed.
//
// Every range is a range of ranks, so a command finds its two ends and then works by position. To build or walk a
// sorted set, set() and for_each() are all that is needed. No score is NaN.

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "base/function_ref.h"
#include "types/packed_or.h"
#include "types/set_member.h"
#include "types/value_type.h"

namespace perigee {

class SortedSet {
  struct Scored {
    double score;
  };
  using Member = TableMember<Scored>;

 public:
  static constexpr ValueType kType = ValueType::kSortedSet;
  static constexpr size_t kMostPacked = 128;
  static constexpr size_t kLongestPacked = 64;

  // The view lasts until the set changes.
  using Visitor = FunctionRef<void(std::string_view member, double score)>;

  // The result of a lookup, good until the set changes.
  struct Place {
    std::optional<double> score;  // of a member that is there
    uint64_t at = 0;              // an offset or a hash
    Member* node = nullptr;
  };

  // Members that have been taken out of a large set.
  using Cutting = std::vector<Owned<Member>>;

  SortedSet();
  SortedSet(SortedSet&&) noexcept;
  SortedSet& operator=(SortedSet&&) noexcept;
  ~SortedSet();

  SortedSet clone(Random& random) const;
  size_t size() const;
  size_t bytes() const;
  bool is_packed() const { return form_.is_packed(); }
  std::string_view encoding() const { return is_packed() ? "listpack" : "skiplist"; }
  const HashIndex* index() const;

  std::optional<double> score(std::string_view member) const { return find(member).score; }
  // How many members come before a score; and with `or_equal`, those that have it too.
  size_t count_below_score(double score, bool or_equal) const;
  // The same by bytes, for a set whose scores are all equal.
  size_t count_below_member(std::string_view member, bool or_equal) const;

  void for_each(Visitor visit) const { for_range(0, size(), false, visit); }
  // The `count` members from rank `first`, which must exist; the last of them first if `reversed`.
  void for_range(size_t first, size_t count, bool reversed, Visitor visit) const;
  // The members from score `low` up to, but not including, `high`, for as long as the visitor returns true.
  void for_scores(double low, double high, FunctionRef<bool(std::string_view member, double score)> visit) const;
  // Returns the next cursor. A packed set is visited whole.
  uint64_t scan(uint64_t cursor, size_t count, Visitor visit) const;

  // Adds a member or changes its score. True if it is new.
  bool set(std::string_view member, double score, Random& random);
  // Adds a new member that belongs after all the others, without searching.
  void push_back(std::string_view member, double score, Random& random);
  // Makes an empty set ready for this many members.
  void reserve(size_t count, Random& random);
  // See HashTable::shed().
  bool shed();

  Place find(std::string_view member) const;
  size_t rank(const Place& found) const;
  // Whether the present form can take this new member; and if not, a copy in the form that can.
  bool fits(std::string_view member) const;
  SortedSet widened(Random& random) const;
  // Adds or changes the member that `place` was found for. A new one must fit.
  void put(const Place& place, std::string_view member, double score);
  void erase(const Place& found);
  void erase_range(size_t first, size_t count);
  // Only for a set that is not packed.
  Cutting cut_range(size_t first, size_t count);
  void restore_range(size_t first, Cutting cutting);

 private:
  struct Large;

  static SortedSet make_large(size_t room, Random& random);

  PackedOr<Large> form_;
};

}  // namespace perigee
