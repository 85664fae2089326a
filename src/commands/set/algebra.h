#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "engine/context.h"
#include "types/set.h"
#include "types/sorted_set.h"

// Intersection, union and difference, over sets and sorted sets alike. The members that they visit stay valid for as
// long as the operands do.
namespace perigee {

// A sorted set; or a set, whose members all score one; or a missing key, which is empty.
class Operand {
 public:
  explicit Operand(const Set* set) : set_(set) {}
  // Throws for any other type.
  explicit Operand(const Entry* entry);

  size_t size() const { return set_ != nullptr ? set_->size() : sorted_ != nullptr ? sorted_->size() : 0; }
  std::optional<double> score(std::string_view member) const;
  void for_each(SortedSet::Visitor visit) const;
  // Visits some, and returns the next cursor.
  uint64_t scan(uint64_t cursor, SortedSet::Visitor visit) const;

  double weight = 1;

 private:
  const Set* set_ = nullptr;
  const SortedSet* sorted_ = nullptr;
  mutable std::vector<NumberText> spelled_integers_;
};

// How a member's weighted scores become one.
enum class Aggregation : uint8_t { kSum, kMin, kMax, kCount };

// These three sort the operands by size.
void intersect(std::span<Operand> operands, Aggregation aggregation, SortedSet::Visitor visit);
// A limit of zero is none.
size_t count_intersection(std::span<Operand> operands, size_t limit);
void unite(std::span<Operand> operands, Aggregation aggregation, Random& random, SortedSet::Visitor visit);

// The "[LIMIT limit]" of SINTERCARD and ZINTERCARD.
size_t parse_count_limit(Args args);

// The members of the first that are in no other, in its order and with its scores.
void subtract(std::span<const Operand> operands, Random& random, SortedSet::Visitor visit);

}  // namespace perigee
