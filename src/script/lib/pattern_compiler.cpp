#include <bit>

#include "base/text.h"
#include "script/lib/lua_numbers.h"
#include "script/lib/pattern.h"

namespace perigee::script::lib {
namespace {

// What %a, %D or %. stands for.
ByteSet escaped_set(char letter) {
  const auto named = [letter](const ByteSet& set) { return letter == to_lower(letter) ? set : set.complement(); };
  static constexpr ByteSet kLetters = ByteSet::of_ranges("azAZ");
  static constexpr ByteSet kControls = ByteSet::of_ranges({"\0\x1f\x7f\x7f", 4});
  static constexpr ByteSet kDigits = ByteSet::of_ranges("09");
  static constexpr ByteSet kLowerCase = ByteSet::of_ranges("az");
  static constexpr ByteSet kPunctuation = ByteSet::of_ranges("!/:@[`{~");
  static constexpr ByteSet kSpaces = ByteSet::of_ranges("\t\r  ");
  static constexpr ByteSet kUpperCase = ByteSet::of_ranges("AZ");
  static constexpr ByteSet kAlphanumerics = ByteSet::of_ranges("azAZ09");
  static constexpr ByteSet kHexDigits = ByteSet::of_ranges("afAF09");
  static constexpr ByteSet kZero = ByteSet::of_ranges({"\0\0", 2});
  switch (to_lower(letter)) {
    case 'a': return named(kLetters);
    case 'c': return named(kControls);
    case 'd': return named(kDigits);
    case 'l': return named(kLowerCase);
    case 'p': return named(kPunctuation);
    case 's': return named(kSpaces);
    case 'u': return named(kUpperCase);
    case 'w': return named(kAlphanumerics);
    case 'x': return named(kHexDigits);
    case 'z': return named(kZero);
    default: break;
  }
  ByteSet itself;
  itself.add(letter);
  return itself;
}

class PatternCompiler {
 public:
  PatternCompiler(lua_State* lua, const char* pattern, Scratch& storage)
      : lua_(lua), guard_(RunGuard::of(lua)), next_(pattern), storage_(storage) {}

  std::span<PatternStep> run() {
    while (*next_ != '\0') compile_step();
    add(Kind::kAccept).capture = capture_count_;
    return storage_.elements<PatternStep>();
  }

 private:
  using Kind = PatternStep::Kind;
  static constexpr int kMostSteps = 100'000;

  static Kind repeat_kind(char suffix) {
    switch (suffix) {
      case '?': return Kind::kOptional;
      case '*': return Kind::kLongest;
      case '+': return Kind::kLongestOrFail;
      case '-': return Kind::kShortest;
      default: return Kind::kOne;
    }
  }

  PatternStep& add(Kind kind) {
    ++step_count_;
    return storage_.emplace<PatternStep>(last_repeat_, kind);
  }

  // No match gets past a mistake, so the pattern ends there.
  void add_mistake(std::string_view message) {
    add(Kind::kMistake).text = message;
    next_ = "";
  }

  void compile_step() {
    if (step_count_ == kMostSteps) return add_mistake("pattern too complex");
    switch (*next_) {
      case '(': return open_capture();
      case ')': return close_capture();
      case '%': return compile_escape();
      case '[': return compile_brackets(false);
      case '.': ++next_; return add_set(ByteSet().complement());
      default: break;
    }
    if (next_[0] != '$' || next_[1] != '\0') return compile_literal();
    add(Kind::kSubjectEnd);
    ++next_;
  }

  // Takes the suffix that may follow.
  void add_set(const ByteSet& set) {
    const Kind kind = repeat_kind(*next_);
    add(kind).set = set;
    if (kind == Kind::kOne) return;
    last_repeat_ = step_count_ - 1;
    ++next_;
  }

  void compile_literal() {
    static constexpr ByteSet kEndsLiteral = ByteSet::of_ranges({"\0\0()%%[[..$$", 12});
    const char* const start = next_++;
    if (repeat_kind(*next_) != Kind::kOne) {
      ByteSet byte;
      byte.add(*start);
      return add_set(byte);
    }
    for (; !kEndsLiteral.contains(*next_) && repeat_kind(next_[1]) == Kind::kOne; ++next_) guard_.poll(lua_);
    add(Kind::kLiteral).text = {start, next_};
  }

  void compile_escape() {
    const char letter = next_[1];
    if (letter == '\0') return add_mistake("malformed pattern (ends with '%')");
    next_ += 2;
    if (letter == 'b') return compile_balanced();
    if (letter == 'f') return *next_ == '[' ? compile_brackets(true) : add_mistake("missing '[' after '%f' in pattern");
    if (is_digit(letter)) return compile_back_reference(letter - '1');
    add_set(escaped_set(letter));
  }

  void compile_balanced() {
    if (next_[0] == '\0' || next_[1] == '\0') return add_mistake("unbalanced pattern");
    add(Kind::kBalanced).text = {next_, 2};
    next_ += 2;
  }

  void compile_back_reference(int index) {
    const bool closed = index >= 0 && index < capture_count_ && (open_captures_ >> index & 1) == 0;
    if (!closed) return add_mistake("invalid capture index");
    add(Kind::kBackReference).capture = static_cast<uint8_t>(index);
  }

  void compile_brackets(bool frontier) {
    const bool negated = next_[1] == '^';
    const char* const first = next_ + (negated ? 2 : 1);
    const char* close = first;
    do {
      guard_.poll(lua_);
      if (*close == '\0') return add_mistake("malformed pattern (missing ']')");
      close += close[0] == '%' && close[1] != '\0' ? 2 : 1;
    } while (*close != ']');
    next_ = close + 1;
    const ByteSet set = negated ? listed_set(first, close).complement() : listed_set(first, close);
    if (!frontier) return add_set(set);
    add(Kind::kFrontier).set = set;
  }

  ByteSet listed_set(const char* member, const char* close) {
    ByteSet set;
    while (member < close) {
      guard_.poll(lua_);
      if (member[0] == '%') {
        set.add_all(escaped_set(member[1]));
        member += 2;
      } else if (member[1] == '-' && member + 2 < close) {
        set.add_range(member[0], member[2]);
        member += 3;
      } else {
        set.add(*member++);
      }
    }
    return set;
  }

  void open_capture() {
    if (capture_count_ == PatternMatcher::kMostCaptures) return add_mistake("too many captures");
    const bool position = next_[1] == ')';
    if (!position) open_captures_ |= uint64_t{1} << capture_count_;
    add(position ? Kind::kPosition : Kind::kOpen).capture = capture_count_++;
    next_ += position ? 2 : 1;
  }

  void close_capture() {
    if (open_captures_ == 0) return add_mistake("invalid pattern capture");
    const auto innermost = static_cast<uint8_t>(std::bit_width(open_captures_) - 1);
    open_captures_ ^= uint64_t{1} << innermost;
    add(Kind::kClose).capture = innermost;
    ++next_;
  }

  lua_State* lua_;
  RunGuard& guard_;
  const char* next_;
  Scratch& storage_;
  int32_t step_count_ = 0;
  int32_t last_repeat_ = -1;
  uint8_t capture_count_ = 0;
  uint64_t open_captures_ = 0;
};

}  // namespace

std::span<PatternStep> compile_pattern(lua_State* lua, const char* pattern, Scratch& storage) {
  return PatternCompiler(lua, pattern, storage).run();
}

}  // namespace perigee::script::lib
