#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "engine/context.h"
#include "store/sorted_set_writer.h"

// Giving members scores, and replying with them: what the sorted set and geo commands share.
namespace perigee {

struct ScoredMember {
  std::string_view member;
  double score;

  bool operator<(const ScoredMember& other) const {
    return score < other.score || (score == other.score && member < other.member);
  }
};

// Sorts the members, which must be distinct.
SortedSet make_sorted_set(std::span<ScoredMember> members, Random& random);

// ZADD's options.
struct ScoreOptions {
  bool only_new = false;
  bool only_existing = false;
  bool only_greater = false;
  bool only_less = false;
  bool counts_changes = false;
  bool increments = false;

  // Consumes NX, XX or CH.
  bool accept_basic(Args& args);
};

// One ZADD, ZINCRBY or GEOADD.
class ScoreUpdate {
 public:
  ScoreUpdate(Context& ctx, std::string_view key, const ScoreOptions& options)
      : ctx_(ctx), set_(ctx.db, key), options_(options) {}

  void apply(std::string_view member, double score);
  // Notifies, and replies.
  void finish();

 private:
  Context& ctx_;
  Writer<SortedSet> set_;
  ScoreOptions options_;
  int64_t added_ = 0;
  int64_t changed_ = 0;
  std::optional<double> last_score_;
};

// A reply of members, with or without their scores.
class ScoredReply {
 public:
  enum Shape : uint8_t { kMembersOnly, kFlat, kPairs };

  // Pairs in RESP3, and flat in RESP2.
  static Shape shape_for(const Reply& reply, bool with_scores) {
    return !with_scores ? kMembersOnly : reply.resp3() ? kPairs : kFlat;
  }

  ScoredReply(Reply& reply, Shape shape) : reply_(reply), shape_(shape) {}

  void begin(size_t count) const { reply_.array(shape_ == kFlat ? count * 2 : count); }
  void operator()(std::string_view member, double score) const {
    if (shape_ == kPairs) reply_.array(2);
    reply_.bulk(member);
    if (shape_ != kMembersOnly) reply_.real(score);
  }

 private:
  Reply& reply_;
  Shape shape_;
};

}  // namespace perigee
