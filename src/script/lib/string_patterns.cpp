#include <algorithm>
#include <cstring>
#include <memory>
#include <new>

#include "script/lib/arguments.h"
#include "script/lib/lua_numbers.h"
#include "script/lib/openers.h"
#include "script/lib/pattern_cache.h"

namespace perigee::script::lib {
namespace {

// Takes off the ^ that anchors the pattern of find, match or gsub.
bool strip_anchor(std::string_view& pattern) {
  const bool anchored = pattern.starts_with('^');
  pattern.remove_prefix(anchored ? 1 : 0);
  return anchored;
}

// Where the optional third argument says to start.
const char* search_start(lua_State* lua, std::string_view subject) {
  const auto size = static_cast<lua_Integer>(subject.size());
  const lua_Integer position = luaL_optinteger(lua, 3, 1);
  return subject.data() + std::clamp<lua_Integer>(position < 0 ? position + size : position - 1, 0, size);
}

int push_no_match(lua_State* lua) {
  lua_pushnil(lua);
  return 1;
}

int push_bounds(lua_State* lua, std::string_view subject, std::string_view match) {
  const lua_Integer offset = match.data() - subject.data();
  lua_pushinteger(lua, offset + 1);
  lua_pushinteger(lua, offset + static_cast<lua_Integer>(match.size()));
  return 2;
}

// Searches overlapping windows, to poll between them.
const char* find_in_windows(lua_State* lua, std::string_view text, std::string_view wanted) {
  const size_t stride = std::max(size_t{64} * 1024, wanted.size());
  for (;; text.remove_prefix(stride)) {
    const size_t window = std::min(text.size(), stride + wanted.size());
    const void* const found = memmem(text.data(), window, wanted.data(), wanted.size());
    if (found != nullptr || window == text.size()) return static_cast<const char*>(found);
    RunGuard::of(lua).poll(lua);
  }
}

// memmem studies what it seeks before it searches, which for a huge string takes too long without a poll.
const char* find_plain(lua_State* lua, std::string_view text, std::string_view wanted) {
  constexpr size_t kLongestStudied = size_t{4} << 20;
  if (wanted.size() <= kLongestStudied) return find_in_windows(lua, text, wanted);
  while (const char* const found = find_in_windows(lua, text, wanted.substr(0, kLongestStudied))) {
    text = {found, text.data() + text.size()};
    if (text.size() < wanted.size()) break;
    if (text.starts_with(wanted)) return found;
    text.remove_prefix(1);
    RunGuard::of(lua).poll(lua);
  }
  return nullptr;
}

// Pushes the first match as find gives it, with its bounds, or as match does.
int push_first_match(lua_State* lua, std::string_view subject, std::string_view pattern, bool with_bounds) {
  const char* const start = search_start(lua, subject);
  const bool anchored = strip_anchor(pattern);
  auto& cache = *static_cast<PatternCache*>(lua_touserdata(lua, lua_upvalueindex(1)));
  Scratch storage(lua);
  PatternMatcher matcher(lua, cache.compile(lua, pattern, storage), subject);
  if (!matcher.find(start, anchored)) return push_no_match(lua);
  if (!with_bounds) return matcher.push_captures();
  const int bounds = push_bounds(lua, subject, matcher.match());
  return bounds + (matcher.capture_count() > 0 ? matcher.push_captures() : 0);
}

int string_find(lua_State* lua) {
  const std::string_view subject = check_view(lua, 1);
  const std::string_view pattern = check_view(lua, 2);
  const bool plain = lua_toboolean(lua, 4) != 0 || std::strpbrk(pattern.data(), "^$*+?.([%-") == nullptr;
  if (!plain) return push_first_match(lua, subject, pattern, true);
  const char* const found = find_plain(lua, {search_start(lua, subject), subject.data() + subject.size()}, pattern);
  return found != nullptr ? push_bounds(lua, subject, {found, pattern.size()}) : push_no_match(lua);
}

int string_match(lua_State* lua) {
  const std::string_view subject = check_view(lua, 1);
  return push_first_match(lua, subject, check_view(lua, 2), false);
}

// The state of a gmatch, in a userdata with the steps after it. Two more upvalues keep the strings alive.
struct MatchIteration {
  std::string_view subject;
  size_t offset;
  std::span<PatternStep> steps;
};

int next_match(lua_State* lua) {
  auto& [subject, offset, steps] = *static_cast<MatchIteration*>(lua_touserdata(lua, lua_upvalueindex(3)));
  PatternMatcher matcher(lua, steps, subject);
  if (offset > subject.size() || !matcher.find(subject.data() + offset, false)) return 0;
  const std::string_view match = matcher.match();
  offset = static_cast<size_t>(match.data() - subject.data()) + std::max<size_t>(match.size(), 1);
  return matcher.push_captures();
}

int string_gmatch(lua_State* lua) {
  const std::string_view subject = check_view(lua, 1);
  Scratch storage(lua);
  const std::span<PatternStep> steps = compile_pattern(lua, luaL_checkstring(lua, 2), storage);
  lua_settop(lua, 2);
  auto* const state = static_cast<MatchIteration*>(lua_newuserdata(lua, sizeof(MatchIteration) + steps.size_bytes()));
  auto* const kept_steps = reinterpret_cast<PatternStep*>(state + 1);
  std::uninitialized_copy(steps.begin(), steps.end(), kept_steps);
  new (state) MatchIteration{subject, 0, {kept_steps, steps.size()}};
  lua_pushcclosure(lua, next_match, 3);
  return 1;
}

constexpr int kReplacementArgument = 3;

void append_expansion(lua_State* lua, Scratch& out, const PatternMatcher& matcher, std::string_view replacement) {
  RunGuard& guard = RunGuard::of(lua);
  // A % at the very end escapes the string's closing zero byte, as it does in stock Lua.
  for (const char* next = replacement.data(); next < replacement.data() + replacement.size(); ++next) {
    guard.poll(lua);
    if (*next != '%' || !is_digit(*++next)) {
      out.append(*next);
    } else if (*next == '0') {
      out.append(matcher.match());
    } else {
      matcher.append_capture(out, *next - '1');
    }
  }
}

void append_computed(lua_State* lua, Scratch& out, const PatternMatcher& matcher, int replacement_type) {
  if (replacement_type == LUA_TFUNCTION) {
    lua_pushvalue(lua, kReplacementArgument);
    lua_call(lua, matcher.push_captures(), 1);
  } else {
    matcher.push_capture(0);
    lua_gettable(lua, kReplacementArgument);
  }
  if (!append_as_text(out, lua, -1)) {
    if (lua_toboolean(lua, -1) != 0) raise(lua, "invalid replacement value (a %s)", luaL_typename(lua, -1));
    out.append(matcher.match());
  }
  lua_pop(lua, 1);
}

int string_gsub(lua_State* lua) {
  const std::string_view subject = check_view(lua, 1);
  std::string_view pattern = check_view(lua, 2);
  const int type = lua_type(lua, kReplacementArgument);
  const int most = luaL_optint(lua, 4, INT32_MAX);
  const bool computed = type == LUA_TFUNCTION || type == LUA_TTABLE;
  if (!computed && type != LUA_TSTRING && type != LUA_TNUMBER) {
    raise_bad_argument(lua, kReplacementArgument, "string/function/table expected");
  }
  const std::string_view replacement = computed ? "" : to_view(lua, kReplacementArgument);

  const bool anchored = strip_anchor(pattern);
  Scratch storage(lua);
  PatternMatcher matcher(lua, compile_pattern(lua, pattern.data(), storage), subject);
  Scratch out(lua);
  const char* const end = subject.data() + subject.size();
  const char* copied = subject.data();
  int count = 0;
  for (const char* from = copied; count < most && matcher.find(from, anchored);) {
    ++count;
    const std::string_view match = matcher.match();
    out.append({copied, match.data()});
    computed ? append_computed(lua, out, matcher, type) : append_expansion(lua, out, matcher, replacement);
    copied = match.data() + match.size();
    if (anchored || match.data() == end) break;
    from = match.empty() ? copied + 1 : copied;
  }
  if (count == 0) {
    lua_pushvalue(lua, 1);
  } else {
    out.append({copied, end});
    out.push_result();
  }
  lua_pushinteger(lua, count);
  return 2;
}

}  // namespace

void add_string_patterns(lua_State* lua) {
  new (lua_newuserdata(lua, sizeof(PatternCache))) PatternCache;
  add_closures(lua, {{"find", string_find}, {"match", string_match}});
  add_functions(lua, {{"gmatch", string_gmatch}, {"gsub", string_gsub}});
  lua_getfield(lua, -1, "gmatch");
  lua_setfield(lua, -2, "gfind");
}

}  // namespace perigee::script::lib
