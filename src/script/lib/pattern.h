#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "script/lib/byte_set.h"
#include "script/lib/scratch.h"

// Lua 5.1's patterns, without recursion.
//
// A pattern has no alternatives and repeats only single bytes, so it compiles to a flat list of steps, and a match
// passes each step at most once on its way forward. The list can therefore be its own backtracking stack: a repeat
// notes how far it reached, and a failure goes back to the nearest repeat that has another length to try.
namespace perigee::script::lib {

struct PatternStep {
  enum class Kind : uint8_t {
    kLiteral,        // `text`
    kOne,            // a byte of `set`
    kOptional,       // set?
    kLongest,        // set*
    kLongestOrFail,  // set+
    kShortest,       // set-
    kOpen,           // (
    kClose,          // )
    kPosition,       // ()
    kBackReference,  // %1
    kBalanced,       // %b with the two bytes of `text`
    kFrontier,       // %f[set]
    kSubjectEnd,     // $
    kMistake,        // `text` is the message. As in stock Lua, it is raised only if a match gets this far.
    kAccept,
  };

  int32_t previous_repeat;  // Its index, or -1.
  Kind kind;
  uint8_t capture;  // For kAccept, how many there are.
  std::string_view text;
  ByteSet set;
  // While matching: the ends of the shortest run that a repeat may take, and of the run that it has taken.
  const char* least;
  const char* taken;
};

// The steps live in `storage`, and refer to `pattern`, which ends at a zero byte. A leading ^ is the caller's to strip.
std::span<PatternStep> compile_pattern(lua_State* lua, const char* pattern, Scratch& storage);

class PatternMatcher {
 public:
  static constexpr int kMostCaptures = LUA_MAXCAPTURES;

  PatternMatcher(lua_State* lua, std::span<PatternStep> steps, std::string_view subject)
      : lua_(lua),
        guard_(RunGuard::of(lua)),
        steps_(steps),
        begin_(subject.data()),
        end_(subject.data() + subject.size()) {}

  // Finds the first match that starts at `from` or, unless anchored, after it. The rest describe that match.
  bool find(const char* from, bool anchored);

  std::string_view match() const { return match_; }
  int capture_count() const { return steps_.back().capture; }

  // Capture 0 of a pattern that has none is the whole match.
  void push_capture(int index) const;
  void append_capture(Scratch& out, int index) const;
  // Pushes every capture, or the whole match if there are none, and returns how many.
  int push_captures() const;

 private:
  struct Capture {
    const char* begin;
    ptrdiff_t size;
  };
  static constexpr ptrdiff_t kUnfinished = -1;
  static constexpr ptrdiff_t kPositionOnly = -2;

  const char* next_candidate(const char* from) const;
  const char* match_at(const char* at);
  const char* advance(PatternStep& step, const char* at);
  bool retry(PatternStep& repeat) const;
  const char* skip_text(const char* at, std::string_view text) const;
  const char* skip_run(const char* at, const ByteSet& set) const;
  const char* skip_balanced(const char* at, char open, char close) const;
  bool has(const char* at, const ByteSet& set) const { return at != end_ && set.contains(*at); }
  Capture capture_at(int index) const;

  lua_State* lua_;
  RunGuard& guard_;
  std::span<PatternStep> steps_;
  const char* begin_;
  const char* end_;
  std::string_view match_;
  Capture captures_[kMostCaptures];
};

}  // namespace perigee::script::lib
