#include "resp/response_parser.h"

#include <stdexcept>

#include "base/text.h"

namespace perigee {
namespace {

using Type = Response::Type;

// Deeper than any reply that a script can make.
constexpr int kDeepestResponse = 4096;

[[noreturn]] void fail_not_resp(std::string_view line) {
  throw std::runtime_error("not RESP: " + quote(line.substr(0, 40)));
}

Type aggregate_type(char marker) {
  return marker == '*' ? Type::kArray : marker == '%' ? Type::kMap : marker == '~' ? Type::kSet : Type::kPush;
}

bool take_into(std::string_view& input, Response& response, int depth) {
  const size_t line_end = input.find("\r\n");
  if (line_end == std::string_view::npos) return false;
  const std::string_view line = input.substr(0, line_end);
  if (line.empty() || depth > kDeepestResponse) fail_not_resp(line);
  const std::string_view body = line.substr(1);
  input.remove_prefix(line_end + 2);
  switch (line[0]) {
    case '_': return true;
    case '+': response = {Type::kStatus, std::string(body)}; return true;
    case '-': response = {Type::kError, std::string(body)}; return true;
    case ',': response = {Type::kDouble, std::string(body)}; return true;
    case '(': response = {Type::kString, std::string(body)}; return true;
    case '#': response = {Type::kBoolean, {}, body == "t" ? 1 : 0}; return true;
    default: break;
  }
  const auto number = parse_integer(body);
  if (!number || std::string_view(":$=*%~>").find(line[0]) == std::string_view::npos) fail_not_resp(line);
  if (line[0] == ':') response = {Type::kInteger, {}, *number};
  if (line[0] == ':' || *number < 0) return true;

  const auto size = static_cast<size_t>(*number);
  if (line[0] == '$' || line[0] == '=') {
    if (input.size() < size + 2) return false;
    const size_t format = line[0] == '=' ? std::min<size_t>(4, size) : 0;
    response = {Type::kString, std::string(input.substr(format, size - format))};
    input.remove_prefix(size + 2);
    return true;
  }
  response.type = aggregate_type(line[0]);
  for (size_t left = response.type == Type::kMap ? size * 2 : size; left > 0; --left) {
    if (!take_into(input, response.elements.emplace_back(), depth + 1)) return false;
  }
  return true;
}

}  // namespace

std::optional<Response> take_response(std::string_view& input) {
  Response response;
  std::string_view rest = input;
  if (!take_into(rest, response, 0)) return std::nullopt;
  input = rest;
  return response;
}

std::string Response::to_string() const {
  switch (type) {
    case Type::kNull: return "nil";
    case Type::kStatus: return text;
    case Type::kError: return "-" + text;
    case Type::kInteger: return concat(integer);
    case Type::kString: return quote(text);
    case Type::kBoolean: return integer != 0 ? "true" : "false";
    case Type::kDouble: return "," + text;
    default: break;
  }
  const bool is_map = type == Type::kMap;
  std::string result = is_map ? "{" : type == Type::kSet ? "~[" : type == Type::kPush ? ">[" : "[";
  for (size_t i = 0; i < elements.size(); ++i) {
    if (i != 0) result += is_map && i % 2 == 1 ? ": " : ", ";
    result += elements[i].to_string();
  }
  return result + (is_map ? "}" : "]");
}

}  // namespace perigee
