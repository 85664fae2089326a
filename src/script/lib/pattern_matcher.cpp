#include <algorithm>
#include <cstring>

#include "base/numbers.h"
#include "script/lib/pattern.h"

namespace perigee::script::lib {

using StepKind = PatternStep::Kind;

bool PatternMatcher::find(const char* from, bool anchored) {
  for (;; ++from) {
    if (!anchored) from = next_candidate(from);
    if (const char* const match_end = match_at(from)) {
      match_ = {from, match_end};
      return true;
    }
    if (anchored || from == end_) return false;
  }
}

// Skips the places where the pattern's first byte rules out a match.
const char* PatternMatcher::next_candidate(const char* from) const {
  const PatternStep* first = steps_.data();
  while (first->kind == StepKind::kOpen || first->kind == StepKind::kPosition) ++first;
  switch (first->kind) {
    case StepKind::kLiteral:
    case StepKind::kBalanced: {
      const void* const found = std::memchr(from, first->text[0], static_cast<size_t>(end_ - from));
      return found != nullptr ? static_cast<const char*>(found) : end_;
    }
    case StepKind::kOne:
    case StepKind::kLongestOrFail: return skip_run(from, first->set.complement());
    default: return from;
  }
}

// Returns where the match goes on, or null if it cannot.
[[gnu::always_inline]] inline const char* PatternMatcher::advance(PatternStep& step, const char* at) {
  switch (step.kind) {
    case StepKind::kLiteral: return skip_text(at, step.text);
    case StepKind::kOne: return has(at, step.set) ? at + 1 : nullptr;
    case StepKind::kOptional: step.least = at; return step.taken = has(at, step.set) ? at + 1 : at;
    case StepKind::kLongestOrFail:
      if (!has(at, step.set)) return nullptr;
      ++at;
      [[fallthrough]];
    case StepKind::kLongest: step.least = at; return step.taken = skip_run(at, step.set);
    case StepKind::kShortest: return step.taken = at;
    case StepKind::kOpen: captures_[step.capture] = {at, kUnfinished}; return at;
    case StepKind::kPosition: captures_[step.capture] = {at, kPositionOnly}; return at;
    case StepKind::kClose: captures_[step.capture].size = at - captures_[step.capture].begin; return at;
    case StepKind::kBackReference: {
      const auto [begin, size] = captures_[step.capture];
      guard_.poll(lua_);
      return size == kPositionOnly ? nullptr : skip_text(at, {begin, static_cast<size_t>(size)});
    }
    case StepKind::kBalanced: return skip_balanced(at, step.text[0], step.text[1]);
    case StepKind::kFrontier: {
      const bool was_inside = step.set.contains(at == begin_ ? '\0' : at[-1]);
      return !was_inside && step.set.contains(at == end_ ? '\0' : *at) ? at : nullptr;
    }
    case StepKind::kSubjectEnd: return at == end_ ? at : nullptr;
    case StepKind::kMistake: raise(lua_, "%s", step.text.data());
    case StepKind::kAccept: break;
  }
  return at;
}

const char* PatternMatcher::match_at(const char* at) {
  guard_.poll(lua_);
  PatternStep* const steps = steps_.data();
  for (PatternStep* step = steps; step->kind != StepKind::kAccept; ++step) {
    at = advance(*step, at);
    if (at != nullptr) continue;
    guard_.poll(lua_);
    do {
      if (step->previous_repeat < 0) return nullptr;
      step = steps + step->previous_repeat;
    } while (!retry(*step));
    at = step->taken;
  }
  return at;
}

inline const char* PatternMatcher::skip_text(const char* at, std::string_view text) const {
  if (static_cast<size_t>(end_ - at) < text.size()) return nullptr;
  if (text.empty()) return at;
  const bool equal = *at == text[0] && (text.size() == 1 || std::memcmp(at, text.data(), text.size()) == 0);
  return equal ? at + text.size() : nullptr;
}

inline const char* PatternMatcher::skip_run(const char* at, const ByteSet& set) const {
  for (; has(at, set); ++at) guard_.poll(lua_);
  return at;
}

const char* PatternMatcher::skip_balanced(const char* at, char open, char close) const {
  if (at == end_ || *at != open) return nullptr;
  for (size_t depth = 1; ++at != end_;) {
    guard_.poll(lua_);
    if (*at == close) {
      if (--depth == 0) return at + 1;
    } else if (*at == open) {
      ++depth;
    }
  }
  return nullptr;
}

// Gives a repeat its next length, if it has one left.
inline bool PatternMatcher::retry(PatternStep& repeat) const {
  const bool lengthens = repeat.kind == StepKind::kShortest;
  if (lengthens ? !has(repeat.taken, repeat.set) : repeat.taken == repeat.least) return false;
  repeat.taken += lengthens ? 1 : -1;
  return true;
}

PatternMatcher::Capture PatternMatcher::capture_at(int index) const {
  if (index >= capture_count()) {
    if (index != 0) raise(lua_, "invalid capture index");
    return {match_.data(), static_cast<ptrdiff_t>(match_.size())};
  }
  if (captures_[index].size == kUnfinished) raise(lua_, "unfinished capture");
  return captures_[index];
}

void PatternMatcher::push_capture(int index) const {
  const auto [begin, size] = capture_at(index);
  if (size == kPositionOnly) return lua_pushinteger(lua_, begin - begin_ + 1);
  push(lua_, {begin, static_cast<size_t>(size)});
}

void PatternMatcher::append_capture(Scratch& out, int index) const {
  const auto [begin, size] = capture_at(index);
  if (size == kPositionOnly) return out.append(integer_text(begin - begin_ + 1));
  out.append({begin, static_cast<size_t>(size)});
}

int PatternMatcher::push_captures() const {
  const int count = std::max(capture_count(), 1);
  if (count > LUA_MINSTACK / 2) luaL_checkstack(lua_, count, "too many captures");
  for (int i = 0; i < count; ++i) push_capture(i);
  return count;
}

}  // namespace perigee::script::lib
