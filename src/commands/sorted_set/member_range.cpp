#include "commands/sorted_set/member_range.h"

#include <cmath>
#include <cstdlib>
#include <string>

namespace perigee {
namespace {

// A number as C's strtod reads it, which is how Redis reads range ends: it may be empty, begin with
// spaces, or overflow. Nothing for NaN or for other text.
std::optional<double> parse_loose_double(std::string_view text) {
  if (text == "-inf") return -HUGE_VAL;
  if (text == "+inf") return HUGE_VAL;
  if (const auto strict = parse_double(text)) return strict;
  const std::string terminated(text);
  char* end = nullptr;
  const double value = std::strtod(terminated.c_str(), &end);
  return *end == '\0' && !std::isnan(value) ? std::optional(value) : std::nullopt;
}

}  // namespace

MemberRange::MemberRange(RangeBy by, std::string_view from, std::string_view to, bool reversed)
    : by_(by), reversed_(reversed), from_(parse_end(from)), to_(parse_end(to)) {}

MemberRange::End MemberRange::parse_end(std::string_view text) const {
  if (by_ == RangeBy::kRank) return {.rank = to_integer(text)};
  const bool excluded = text.starts_with('(');
  if (by_ == RangeBy::kScore) {
    const auto score = parse_loose_double(text.substr(excluded ? 1 : 0));
    if (!score) fail("ERR min or max is not a float");
    return {.score = *score, .mark = excluded ? '(' : '['};
  }
  if (!excluded && !text.starts_with('[') && text != "+" && text != "-")
    fail("ERR min or max not valid string range item");
  return {.member = text.substr(1), .mark = text[0]};
}

size_t MemberRange::count_before(const SortedSet& set, const End& end, bool or_equal) const {
  if (by_ == RangeBy::kScore) return set.count_below_score(end.score, or_equal);
  return end.mark == '-' ? 0 : end.mark == '+' ? set.size() : set.count_below_member(end.member, or_equal);
}

IndexRange MemberRange::ranks_in(const SortedSet& set) const {
  if (by_ == RangeBy::kRank) {
    const IndexRange range = clip_range(from_.rank, to_.rank, set.size());
    return reversed_ ? IndexRange{set.size() - range.first - range.count, range.count} : range;
  }
  const End& low = reversed_ ? to_ : from_;
  const End& high = reversed_ ? from_ : to_;
  const size_t first = count_before(set, low, low.mark == '(');
  const size_t end = count_before(set, high, high.mark != '(');
  return {first, end > first ? end - first : 0};
}

}  // namespace perigee
