#include "commands/server/syntax_tree.h"

#include <gtest/gtest.h>

#include "base/text.h"

namespace perigee::test {
namespace {

// A keyword is joined to what it labels by "=". "?" marks the optional, and "+" the repeated.
std::string sketch_syntax(const std::vector<SyntaxNode>& nodes, std::string_view separator) {
  using enum SyntaxNode::Kind;
  std::string text;
  for (const SyntaxNode& node : nodes) {
    text += concat(text.empty() ? "" : separator,
                   node.kind == kKeyword || node.keyword.empty() ? "" : concat(node.keyword, "="));
    text += node.children.empty() ? std::string(node.name)
                                  : concat("(", sketch_syntax(node.children, node.kind == kChoice ? "|" : " "), ")");
    text += concat(node.repeats ? "+" : "", node.optional ? "?" : "");
  }
  return text;
}

TEST(SyntaxTree, ReadsEachFormOfArgument) {
  constexpr std::string_view kCases[][2] = {
      {"", ""},
      {"key [key ...]", "key+"},
      {"key field value [field value ...]", "key (field value)+"},
      {"numkeys [key ...] [arg ...]", "numkeys key+? arg+?"},
      {"[channel [channel ...]]", "channel+?"},
      {"key [NX | EX seconds] <LEFT | RIGHT>", "key (NX|EX=seconds)? (LEFT|RIGHT)"},
      {"[GET pattern [GET pattern ...]] [LIMIT offset count]", "GET=pattern+? (LIMIT offset count)?"},
      {"[FILTERBY <A x | B y>]", "FILTERBY=(A=x|B=y)?"},
      {"ON | OFF", "(ON|OFF)"},
  };
  for (const auto& [syntax, expected] : kCases) EXPECT_EQ(sketch_syntax(parse_syntax(syntax), " "), expected);
}

}  // namespace
}  // namespace perigee::test
