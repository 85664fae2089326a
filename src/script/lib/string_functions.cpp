#include <algorithm>

#include "base/text.h"
#include "script/lib/openers.h"
#include "script/lib/scratch.h"

namespace perigee::script::lib {
namespace {

int string_rep(lua_State* lua) {
  const std::string_view piece = check_view(lua, 1);
  const auto count = static_cast<size_t>(std::max(luaL_checkint(lua, 2), 0));
  const size_t total = std::min<__uint128_t>(__uint128_t{piece.size()} * count, PTRDIFF_MAX);
  Scratch out(lua);
  out.prepare(total);
  // The result doubles by copying from itself.
  while (out.size() < total) {
    const std::string_view source = out.size() == 0 ? piece : out.view().substr(0, total - out.size());
    for_each_slice(lua, source, [&](std::string_view slice) { out.append(slice); });
  }
  return out.push_result();
}

template <char (*convert)(char)>
int string_convert_case(lua_State* lua) {
  const std::string_view text = check_view(lua, 1);
  Scratch out(lua);
  char* end = out.prepare(text.size());
  for_each_slice(lua, text,
                 [&](std::string_view slice) { end = std::transform(slice.begin(), slice.end(), end, convert); });
  out.commit(end);
  return out.push_result();
}

constexpr char upper_case_of(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - ('a' - 'A')) : c; }

int string_reverse(lua_State* lua) {
  const std::string_view text = check_view(lua, 1);
  Scratch out(lua);
  char* start = out.prepare(text.size()) + text.size();
  out.commit(start);
  for_each_slice(lua, text, [&](std::string_view slice) {
    start -= slice.size();
    std::reverse_copy(slice.begin(), slice.end(), start);
  });
  return out.push_result();
}

}  // namespace

void add_string_functions(lua_State* lua) {
  add_functions(lua, {{"rep", string_rep},
                      {"lower", string_convert_case<to_lower>},
                      {"upper", string_convert_case<upper_case_of>},
                      {"reverse", string_reverse}});
}

}  // namespace perigee::script::lib
