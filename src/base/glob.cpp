#include "base/glob.h"

#include <algorithm>

namespace perigee {
namespace {

// Consumes a class up to its closing bracket; one left open ends with the pattern.
bool take_class(std::string_view& pattern, char c) {
  const bool negated = pattern.starts_with('^');
  pattern.remove_prefix(negated ? 1 : 0);
  bool found = false;
  while (!pattern.empty() && pattern[0] != ']') {
    if (pattern[0] == '\\' && pattern.size() >= 2) {
      found |= pattern[1] == c;
      pattern.remove_prefix(2);
    } else if (pattern.size() >= 3 && pattern[1] == '-') {
      found |= c >= std::min(pattern[0], pattern[2]) && c <= std::max(pattern[0], pattern[2]);
      pattern.remove_prefix(3);
    } else {
      found |= pattern[0] == c;
      pattern.remove_prefix(1);
    }
  }
  pattern.remove_prefix(pattern.empty() ? 0 : 1);
  return found != negated;
}

// Consumes one element of the pattern other than a star, and says whether it matches `c`.
bool take_element(std::string_view& pattern, char c) {
  char wanted = pattern[0];
  pattern.remove_prefix(1);
  if (wanted == '?') return true;
  if (wanted == '[') return take_class(pattern, c);
  if (wanted == '\\' && !pattern.empty()) {
    wanted = pattern[0];
    pattern.remove_prefix(1);
  }
  return wanted == c;
}

}  // namespace

std::string_view glob_prefix(std::string_view pattern) { return pattern.substr(0, pattern.find_first_of("*?[\\")); }

bool glob_matches(std::string_view pattern, std::string_view text) {
  // Only the last star ever needs to take more: whatever an earlier one could take, it can too.
  bool starred = false;
  std::string_view pattern_after_star;
  std::string_view text_after_star;
  while (!text.empty()) {
    if (pattern.starts_with('*')) {
      pattern.remove_prefix(1);
      if (pattern.empty()) return true;
      starred = true;
      pattern_after_star = pattern;
      text_after_star = text;
    } else if (!pattern.empty() && take_element(pattern, text[0])) {
      text.remove_prefix(1);
    } else if (starred) {
      text_after_star.remove_prefix(1);
      pattern = pattern_after_star;
      text = text_after_star;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*') == std::string_view::npos;
}

}  // namespace perigee
