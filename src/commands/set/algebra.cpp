#include "commands/set/algebra.h"

#include <algorithm>
#include <cmath>
#include <deque>

namespace perigee {
namespace {

void sort_operands(std::span<Operand> operands) {
  const auto smaller = [](const Operand& a, const Operand& b) { return a.size() < b.size(); };
  if (!std::is_sorted(operands.begin(), operands.end(), smaller))
    std::stable_sort(operands.begin(), operands.end(), smaller);
}

double zero_for_nan(double score) { return std::isnan(score) ? 0 : score; }

double weighted(const Operand& operand, double score, Aggregation aggregation) {
  return aggregation == Aggregation::kCount ? operand.weight : score * operand.weight;
}

double aggregated(double total, double score, Aggregation aggregation) {
  if (aggregation == Aggregation::kMin) return std::min(total, score);
  if (aggregation == Aggregation::kMax) return std::max(total, score);
  return zero_for_nan(total + score);
}

// Nothing unless a member of the first operand is in all the others.
std::optional<double> common_score(std::span<const Operand> operands, Aggregation aggregation, std::string_view member,
                                   double first_score) {
  double total = zero_for_nan(weighted(operands[0], first_score, aggregation));
  for (const Operand& other : operands.subspan(1)) {
    const auto score = other.score(member);
    if (!score) return std::nullopt;
    total = aggregated(total, weighted(other, *score, aggregation), aggregation);
  }
  return total;
}

// A node of a table that does not own it.
struct UnionMember {
  std::string_view member;
  double score;

  std::string_view key() const { return member; }
  static void destroy(UnionMember* /*node*/) {}
};

}  // namespace

Operand::Operand(const Entry* entry) {
  if (entry == nullptr) return;
  if (entry->type() == ValueType::kSet) {
    set_ = &entry->as<Set>();
  } else {
    sorted_ = &Database::expect_type(entry, ValueType::kSortedSet)->as<SortedSet>();
  }
}

std::optional<double> Operand::score(std::string_view member) const {
  if (sorted_ != nullptr) return sorted_->score(member);
  return set_ != nullptr && set_->contains(member) ? std::optional(1.0) : std::nullopt;
}

void Operand::for_each(SortedSet::Visitor visit) const {
  if (sorted_ != nullptr) return sorted_->for_each(visit);
  if (set_ == nullptr) return;
  if (!set_->holds_integers()) return set_->for_each([&](std::string_view member) { visit(member, 1); });
  spelled_integers_.resize(set_->size());
  NumberText* spelled = spelled_integers_.data();
  set_->for_each([&](std::string_view member) {
    spelled->size = static_cast<uint8_t>(copy_bytes(spelled->digits, member) - spelled->digits);
    visit(*spelled++, 1);
  });
}

uint64_t Operand::scan(uint64_t cursor, SortedSet::Visitor visit) const {
  constexpr size_t kStep = 16;
  if (sorted_ != nullptr) return sorted_->scan(cursor, kStep, visit);
  return set_ != nullptr ? set_->scan(cursor, kStep, [&](std::string_view member) { visit(member, 1); }) : 0;
}

void intersect(std::span<Operand> operands, Aggregation aggregation, SortedSet::Visitor visit) {
  sort_operands(operands);
  operands[0].for_each([&](std::string_view member, double score) {
    if (const auto total = common_score(operands, aggregation, member, score)) visit(member, *total);
  });
}

size_t count_intersection(std::span<Operand> operands, size_t limit) {
  sort_operands(operands);
  if (limit == 0) limit = SIZE_MAX;
  size_t count = 0;
  const auto consider = [&](std::string_view member, double score) {
    if (count < limit && common_score(operands, Aggregation::kSum, member, score)) ++count;
  };
  if (limit >= operands[0].size()) {
    operands[0].for_each(consider);
  } else {
    for (uint64_t cursor = operands[0].scan(0, consider); cursor != 0 && count < limit;)
      cursor = operands[0].scan(cursor, consider);
  }
  return count;
}

size_t parse_count_limit(Args args) {
  int64_t limit = 0;
  while (args.accept("LIMIT")) limit = args.next_non_negative("ERR LIMIT can't be negative");
  args.expect_done();
  return static_cast<size_t>(limit);
}

void unite(std::span<Operand> operands, Aggregation aggregation, Random& random, SortedSet::Visitor visit) {
  sort_operands(operands);
  std::deque<UnionMember> members;
  HashTable<UnionMember> index(random.next());
  index.reserve(operands.back().size() + (operands.size() > 1 ? operands[operands.size() - 2].size() : 0));
  for (const Operand& operand : operands) {
    operand.for_each([&](std::string_view member, double own_score) {
      const double score = zero_for_nan(weighted(operand, own_score, aggregation));
      const auto key = index.hashed(member);
      if (UnionMember* const known = index.find(key)) {
        known->score = aggregated(known->score, score, aggregation);
      } else {
        index.insert(key, Owned<UnionMember>(&members.emplace_back(UnionMember{member, score})));
      }
    });
  }
  for (const UnionMember& united : members) visit(united.member, united.score);
}

void subtract(std::span<const Operand> operands, Random& random, SortedSet::Visitor visit) {
  std::span<const Operand> others = operands.subspan(1);
  size_t others_size = 0;
  for (const Operand& other : others) others_size += other.size();

  // Looking each member up in each of many small operands would be quadratic, so those are merged first.
  Set merged;
  const Operand merged_operand(&merged);
  if (others.size() > 2 && operands[0].size() * others.size() > others_size * 2) {
    for (const Operand& other : others)
      other.for_each([&](std::string_view member, double) { merged.add(member, random); });
    others = {&merged_operand, 1};
  }
  operands[0].for_each([&](std::string_view member, double score) {
    const auto holds_member = [member](const Operand& other) { return other.score(member).has_value(); };
    if (std::none_of(others.begin(), others.end(), holds_member)) visit(member, score);
  });
}

}  // namespace perigee
