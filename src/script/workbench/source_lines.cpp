#include "script/workbench/source_lines.h"

#include "base/text.h"
#include "script/lua.h"

namespace perigee::script {

bool is_program_code(lua_State* lua, lua_Debug& frame) {
  lua_getinfo(lua, "S", &frame);
  const std::string_view chunk = frame.short_src;
  return chunk == "user_script" || chunk == "user_function";
}

int program_line(lua_State* lua, int level) {
  // Finding a frame takes as long as it is deep.
  constexpr int kDeepestSearch = 32;
  for (lua_Debug frame; level < kDeepestSearch && lua_getstack(lua, level, &frame) != 0; ++level) {
    if (is_program_code(lua, frame) && lua_getinfo(lua, "l", &frame) != 0) return frame.currentline;
  }
  return 0;
}

std::vector<std::string_view> source_lines(std::string_view source) {
  std::vector<std::string_view> lines;
  for (source = without_byte_order_mark(source); !source.empty();) {
    source.remove_prefix(lines.emplace_back(source.substr(0, source.find_first_of("\r\n"))).size());
    source.remove_prefix(source.starts_with("\r\n") || source.starts_with("\n\r") ? 2 : source.empty() ? 0 : 1);
  }
  return lines;
}

std::string printable(std::string_view text) {
  std::string shown;
  for (const char c : text) {
    const bool is_control = (static_cast<unsigned char>(c) < ' ' && c != '\t') || c == '\x7f';
    is_control ? shown += "\\x" + to_hex({&c, 1}) : shown += c;
  }
  return shown;
}

}  // namespace perigee::script
