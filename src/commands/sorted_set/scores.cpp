#include "commands/sorted_set/scores.h"

#include <algorithm>
#include <cmath>

namespace perigee {

SortedSet make_sorted_set(std::span<ScoredMember> members, Random& random) {
  if (!std::is_sorted(members.begin(), members.end())) std::sort(members.begin(), members.end());
  SortedSet set;
  set.reserve(members.size(), random);
  for (const auto& [member, score] : members) set.push_back(member, score, random);
  return set;
}

bool ScoreOptions::accept_basic(Args& args) {
  if (args.accept("NX")) return only_new = true;
  if (args.accept("XX")) return only_existing = true;
  if (args.accept("CH")) return counts_changes = true;
  return false;
}

void ScoreUpdate::apply(std::string_view member, double score) {
  const SortedSet::Place place = set_.find(member);
  if (place.score ? options_.only_new : options_.only_existing) return;
  if (place.score) {
    if (options_.increments) score += *place.score;
    if (std::isnan(score)) fail("ERR resulting score is not a number (NaN)");
    if ((options_.only_greater && score <= *place.score) || (options_.only_less && score >= *place.score)) return;
  }
  last_score_ = score;
  if (place.score == score) return;
  set_.put(place, member, score);
  ++(place.score ? changed_ : added_);
}

void ScoreUpdate::finish() {
  if (added_ + changed_ != 0) set_.notify(EventClass::kSortedSet, options_.increments ? "zincr" : "zadd");
  if (!options_.increments) return ctx_.reply.integer(added_ + (options_.counts_changes ? changed_ : 0));
  last_score_ ? ctx_.reply.real(*last_score_) : ctx_.reply.null();
}

}  // namespace perigee
