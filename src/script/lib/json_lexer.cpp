#include "script/lib/json_lexer.h"

#include <algorithm>
#include <charconv>
#include <optional>

#include "base/text.h"
#include "script/lib/json.h"

namespace perigee::script::lib {
namespace {

bool starts_with_nonstandard_number(std::string_view text) {
  if (text.starts_with('+')) return true;
  if (text.starts_with('-')) text.remove_prefix(1);
  if (text.starts_with('0')) return text.size() > 1 && (to_lower(text[1]) == 'x' || is_digit(text[1]));
  return equals_ignoring_case(text.substr(0, 3), "inf") || equals_ignoring_case(text.substr(0, 3), "nan");
}

constexpr size_t kUnicodeEscapeLength = 6;

// The UTF-16 code unit of a leading \uXXXX.
std::optional<uint32_t> leading_code_unit(std::string_view text) {
  if (text.size() < kUnicodeEscapeLength || !text.starts_with("\\u")) return std::nullopt;
  const char* const end = text.data() + kUnicodeEscapeLength;
  uint32_t unit = 0;
  if (std::from_chars(text.data() + 2, end, unit, 16).ptr != end) return std::nullopt;
  return unit;
}

void append_utf8(Scratch& out, uint32_t code_point) {
  constexpr uint32_t kLeadBits[] = {0, 0xc0, 0xe0, 0xf0};
  const int continuations = code_point < 0x80 ? 0 : code_point < 0x800 ? 1 : code_point < 0x10000 ? 2 : 3;
  out.append(static_cast<char>(kLeadBits[continuations] | code_point >> (6 * continuations)));
  for (int i = continuations - 1; i >= 0; --i) out.append(static_cast<char>(0x80 | (code_point >> (6 * i) & 0x3f)));
}

}  // namespace

void JsonLexer::raise_unexpected(JsonToken token, const char* expected) const {
  constexpr const char* kNames[] = {"T_OBJ_BEGIN", "T_OBJ_END", "T_ARR_BEGIN", "T_ARR_END", "T_COLON", "T_COMMA",
                                    "T_STRING",    "T_NUMBER",  "T_BOOLEAN",   "T_BOOLEAN", "T_NULL",  "T_END"};
  const char* const found = token == JsonToken::kInvalid ? problem_ : kNames[static_cast<int>(token)];
  raise(lua_, "Expected %s but found %s at character %d", expected, found, position());
}

JsonToken JsonLexer::invalid(const char* problem) {
  problem_ = problem;
  token_start_ = next_;
  return JsonToken::kInvalid;
}

JsonToken JsonLexer::read_word() {
  if (*next_ == '-' || is_digit(*next_)) return read_number();
  if (rest().starts_with("true")) return take(4, JsonToken::kTrue);
  if (rest().starts_with("false")) return take(5, JsonToken::kFalse);
  if (rest().starts_with("null")) return take(4, JsonToken::kNull);
  return lenient_ && starts_with_nonstandard_number(rest()) ? read_number() : invalid("invalid token");
}

JsonToken JsonLexer::read_number() {
  const auto [value, length] = scan_number(rest());
  if (length == 0 || (!lenient_ && starts_with_nonstandard_number(rest()))) return invalid("invalid number");
  number_ = value;
  return take(length, JsonToken::kNumber);
}

// Up to a quote, a backslash or a zero byte.
inline std::string_view JsonLexer::read_plain_run() {
  constexpr ptrdiff_t kBytesBetweenPolls = ptrdiff_t{64} * 1024;
  const char* const start = next_;
  while (true) {
    guard_.poll(lua_);
    const char* const stop = next_ + std::min(end_ - next_, kBytesBetweenPolls);
    next_ = find_special_byte<1, '"', '\\'>(next_, stop);
    if (next_ != stop || stop == end_) return {start, next_};
  }
}

JsonToken JsonLexer::read_string() {
  ++next_;
  string_ = read_plain_run();
  if (*next_ == '\\') {
    unescaped_.clear();
    unescaped_.append(string_);
    while (*next_ == '\\') {
      if (!read_escape()) return invalid(next_[1] == 'u' ? "invalid unicode escape code" : "invalid escape code");
      unescaped_.append(read_plain_run());
    }
    string_ = unescaped_.view();
  }
  return *next_ == '"' ? take(1, JsonToken::kString) : invalid("unexpected end of string");
}

bool JsonLexer::read_escape() {
  char byte = next_[1];
  switch (byte) {
    case '"':
    case '\\':
    case '/': break;
    case 'b': byte = '\b'; break;
    case 't': byte = '\t'; break;
    case 'n': byte = '\n'; break;
    case 'f': byte = '\f'; break;
    case 'r': byte = '\r'; break;
    default: return read_unicode_escape();
  }
  unescaped_.append(byte);
  next_ += 2;
  return true;
}

bool JsonLexer::read_unicode_escape() {
  const auto is_high_surrogate = [](uint32_t unit) { return (unit & 0xfc00) == 0xd800; };
  const auto is_low_surrogate = [](uint32_t unit) { return (unit & 0xfc00) == 0xdc00; };
  const std::optional<uint32_t> first = leading_code_unit(rest());
  if (!first || is_low_surrogate(*first)) return false;
  uint32_t code_point = *first;
  if (is_high_surrogate(*first)) {
    const std::optional<uint32_t> second = leading_code_unit(rest().substr(kUnicodeEscapeLength));
    if (!second || !is_low_surrogate(*second)) return false;
    code_point = 0x10000 + ((*first & 0x3ff) << 10 | (*second & 0x3ff));
    next_ += kUnicodeEscapeLength;
  }
  append_utf8(unescaped_, code_point);
  next_ += kUnicodeEscapeLength;
  return true;
}

}  // namespace perigee::script::lib
