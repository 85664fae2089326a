#pragma once

#include <string_view>
#include <vector>

namespace perigee {

// An argument as COMMAND DOCS gives it, from which redis-cli makes its hints.
struct SyntaxNode {
  enum class Kind { kValue, kKeyword, kChoice, kBlock };

  Kind kind = Kind::kValue;
  std::string_view name;
  std::string_view keyword;  // that comes first, or that is all of it
  bool optional = false;
  bool repeats = false;
  std::vector<SyntaxNode> children;

  bool operator==(const SyntaxNode&) const = default;
};

// Reads a row's syntax: values in lower case, KEYWORDS, [optional], <one | other>, and "x [x ...]" for repetition.
std::vector<SyntaxNode> parse_syntax(std::string_view syntax);

}  // namespace perigee
