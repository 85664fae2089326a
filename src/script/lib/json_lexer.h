#pragma once

#include <string_view>

#include "script/lib/scratch.h"

namespace perigee::script::lib {

enum class JsonToken {
  kObjectBegin,
  kObjectEnd,
  kArrayBegin,
  kArrayEnd,
  kColon,
  kComma,
  kString,
  kNumber,
  kTrue,
  kFalse,
  kNull,
  kEnd,
  kInvalid,
};

// Splits JSON into tokens. The text must be followed by a zero byte, and ends at the first one.
class JsonLexer {
 public:
  // `lenient` admits the numbers that JSON lacks and strtod has: 0x10, +1, 01, inf and nan.
  JsonLexer(lua_State* lua, std::string_view text, bool lenient)
      : lua_(lua),
        guard_(RunGuard::of(lua)),
        begin_(text.data()),
        end_(text.data() + text.size()),
        next_(begin_),
        lenient_(lenient),
        unescaped_(lua) {}

  JsonToken next() {
    for (;; ++next_) {
      guard_.poll(lua_);
      token_start_ = next_;
      switch (*next_) {
        case ' ':
        case '\t':
        case '\n':
        case '\r': continue;
        case '{': return take(1, JsonToken::kObjectBegin);
        case '}': return take(1, JsonToken::kObjectEnd);
        case '[': return take(1, JsonToken::kArrayBegin);
        case ']': return take(1, JsonToken::kArrayEnd);
        case ':': return take(1, JsonToken::kColon);
        case ',': return take(1, JsonToken::kComma);
        case '"': return read_string();
        case '\0': return JsonToken::kEnd;
        default: return read_word();
      }
    }
  }

  // These describe the last token.
  std::string_view string() const { return string_; }
  double number() const { return number_; }
  int position() const { return static_cast<int>(token_start_ - begin_ + 1); }
  [[noreturn]] void raise_unexpected(JsonToken token, const char* expected) const;

 private:
  JsonToken take(size_t length, JsonToken token) {
    next_ += length;
    return token;
  }

  std::string_view rest() const { return {next_, end_}; }
  JsonToken invalid(const char* problem);
  JsonToken read_word();
  JsonToken read_number();
  JsonToken read_string();
  std::string_view read_plain_run();
  bool read_escape();
  bool read_unicode_escape();

  lua_State* lua_;
  RunGuard& guard_;
  const char* begin_;
  const char* end_;
  const char* next_;
  const char* token_start_ = nullptr;
  bool lenient_;
  std::string_view string_;
  double number_ = 0;
  const char* problem_ = nullptr;
  Scratch unescaped_;
};

}  // namespace perigee::script::lib
