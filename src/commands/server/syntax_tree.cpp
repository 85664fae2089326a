#include "commands/server/syntax_tree.h"

#include <algorithm>
#include <utility>

namespace perigee {
namespace {

class SyntaxParser {
 public:
  using Nodes = std::vector<SyntaxNode>;
  using enum SyntaxNode::Kind;

  explicit SyntaxParser(std::string_view syntax) : rest_(syntax) {}

  // Up to a closing bracket, or the end.
  Nodes parse_alternatives() {
    Nodes first = parse_sequence();
    if (stopped_at_ != "|") return first;
    SyntaxNode choice{.kind = kChoice, .name = "choice", .children = {joined(std::move(first))}};
    while (stopped_at_ == "|") choice.children.push_back(joined(parse_sequence()));
    return {choice};
  }

 private:
  static SyntaxNode joined(Nodes nodes) {
    if (nodes.size() == 1) return nodes[0];
    const bool is_labelled = nodes.size() == 2 && nodes[0].kind == kKeyword && !nodes[0].optional &&
                             nodes[1].keyword.empty() && !nodes[1].optional && !nodes[1].repeats;
    if (!is_labelled) return {.kind = kBlock, .name = "block", .children = std::move(nodes)};
    nodes[1].keyword = nodes[0].keyword;
    return nodes[1];
  }

  static SyntaxNode word_node(std::string_view word) {
    const bool is_value = std::any_of(word.begin(), word.end(), [](char c) { return c >= 'a' && c <= 'z'; });
    return {.kind = is_value ? kValue : kKeyword, .name = word, .keyword = is_value ? "" : word};
  }

  std::string_view next_token() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size()));
    const std::string_view token = rest_.substr(0, std::max<size_t>(1, rest_.find_first_of(" []<>()|")));
    rest_.remove_prefix(token.size());
    return token;
  }

  Nodes parse_sequence() {
    Nodes nodes;
    for (bool ellipsis = false;;) {
      const std::string_view token = next_token();
      if (token.empty() || token.find_first_of("]>)|") == 0) {
        stopped_at_ = token;
        ended_in_ellipsis_ = ellipsis;
        return nodes;
      }
      ellipsis = token == "...";
      if (token.find_first_of("[<(") == 0) {
        add_group(nodes, token == "[");
      } else if (!ellipsis) {
        nodes.push_back(word_node(token));
      }
    }
  }

  void add_group(Nodes& nodes, bool optional) {
    Nodes group = parse_alternatives();
    const bool repeats = ended_in_ellipsis_;
    // In "a b [a b ...]" the two are one argument, which is required.
    if (repeats && group.size() <= nodes.size() && std::equal(group.rbegin(), group.rend(), nodes.rbegin())) {
      nodes.resize(nodes.size() - group.size());
      optional = false;
    }
    SyntaxNode& node = nodes.emplace_back(joined(std::move(group)));
    node.optional |= optional;
    node.repeats |= repeats;
  }

  std::string_view rest_;
  // Of the sequence that was parsed last.
  std::string_view stopped_at_;
  bool ended_in_ellipsis_ = false;
};

}  // namespace

std::vector<SyntaxNode> parse_syntax(std::string_view syntax) { return SyntaxParser(syntax).parse_alternatives(); }

}  // namespace perigee
