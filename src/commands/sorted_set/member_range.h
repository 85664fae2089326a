#pragma once

#include <cstdint>
#include <string_view>

#include "commands/shared/arguments.h"
#include "types/sorted_set.h"

namespace perigee {

enum class RangeBy : uint8_t { kRank, kScore, kLex };

// The two ends of a range in a sorted set, as a command gives them.
class MemberRange {
 public:
  // If `reversed`, ranks count from the top, and the greater score or member comes first.
  MemberRange(RangeBy by, std::string_view from, std::string_view to, bool reversed = false);

  // Counted from the bottom.
  IndexRange ranks_in(const SortedSet& set) const;

 private:
  struct End {
    int64_t rank = 0;
    double score = 0;
    std::string_view member;
    char mark = '[';  // or ( to exclude it; or + and - for beyond every member
  };

  End parse_end(std::string_view text) const;
  size_t count_before(const SortedSet& set, const End& end, bool or_equal) const;

  RangeBy by_;
  bool reversed_;
  End from_;
  End to_;
};

}  // namespace perigee
