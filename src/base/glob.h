#pragma once

#include <string_view>

namespace perigee {

// Redis's patterns: *, ?, [a-z], [^a-z] and backslash. Time is at most the product of the two lengths.
bool glob_matches(std::string_view pattern, std::string_view text);

// The plain text before the first special character, which whatever matches begins with.
std::string_view glob_prefix(std::string_view pattern);

}  // namespace perigee
