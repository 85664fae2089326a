#pragma once

// A set of byte strings, in one of three forms, each with the order that Redis gives it:
//
//   integers   up to 512, ascending
//   packed     up to 128 members of up to 64 bytes, in the order that they came
//   table      anything more, in no order
//
// A set moves down this list and never back. To build or walk one, add() and for_each() are all that is needed; the
// rest lets a write handle look a member up once, and undo a change exactly.

#include <cstdint>
#include <string_view>

#include "base/function_ref.h"
#include "types/packed_or.h"
#include "types/set_integers.h"
#include "types/set_member.h"
#include "types/twin_blocks.h"
#include "types/value_type.h"

namespace perigee {

class Set {
  struct NoHead {};
  // So small that the allocator's rounding would be much of its cost.
  struct Member : TableMember<NoHead> {
    static Owned<Member> make(TwinBlocks& blocks, std::string_view key) {
      Owned<Member> member(new (blocks.take(size_for(key.size()))) Member);
      member->write_key(key);
      return member;
    }
    static void destroy(Member* member) { TwinBlocks::discard(member, member->own_size()); }

    size_t own_size() const { return size_for(key().size()); }
  };

 public:
  static constexpr ValueType kType = ValueType::kSet;
  static constexpr size_t kMostIntegers = 512;
  static constexpr size_t kMostPacked = 128;
  static constexpr size_t kLongestPacked = 64;

  // The view lasts only for the call.
  using Visitor = FunctionRef<void(std::string_view member)>;

  // Where a member is or would go. It serves whenever the set is as it was when the place was found.
  struct Place {
    bool found = false;
    uint64_t at = 0;  // an index, an offset or a hash
    Member* node = nullptr;
  };

  Set() : strings_() {}
  Set(Set&& other) noexcept : Set() { swap(other); }
  Set& operator=(Set&& other) noexcept {
    swap(other);
    return *this;
  }
  ~Set();

  Set clone(Random& random) const;
  size_t size() const;
  size_t bytes() const;
  std::string_view encoding() const;
  bool holds_integers() const { return (load<uintptr_t>(this) & SetIntegers::kTag) != 0; }
  bool is_table() const { return !holds_integers() && !strings_.is_packed(); }
  const HashIndex* index() const { return is_table() ? &strings_.large().members.index() : nullptr; }

  bool contains(std::string_view member) const { return find(member).found; }
  void for_each(Visitor visit) const;
  // Returns the next cursor. A small set is visited whole.
  uint64_t scan(uint64_t cursor, size_t count, Visitor visit) const;
  // One member of a set that is not empty.
  void draw(Random& random, Visitor visit) const;

  // False if it was there.
  bool add(std::string_view member, Random& random);
  // Makes an empty set ready for this many members, if only a table could hold them.
  void reserve(size_t count, Random& random);

  // See HashTable::shed().
  bool shed() { return is_table() && strings_.large().members.shed(); }

  Place find(std::string_view member) const;
  // Whether the present form can take this new member; and if not, a copy in the form that can.
  bool fits(std::string_view member) const;
  Set widened_for(std::string_view member, Random& random) const;
  void insert(const Place& place, std::string_view member);
  void erase(const Place& place);

 private:
  struct Table {
    explicit Table(uint64_t seed) : members(seed) {}

    TwinBlocks blocks;
    HashTable<Member> members;
    size_t member_bytes = 0;
  };

  explicit Set(unsigned integer_width) : integers_(integer_width) {}
  static Set make_table(size_t room, Random& random);
  Set copied_to(Set empty) const;
  void swap(Set& other);

  union {
    PackedOr<Table> strings_;
    SetIntegers integers_;
  };
};

}  // namespace perigee
