#include "script/workbench/profile.h"

#include "script/workbench/source_lines.h"

namespace perigee::script {

// A chunk from loadstring() can take the program's name, and have any lines.
void Profile::move_to(int line) {
  current_ = static_cast<size_t>(line) < lines_.size() ? static_cast<size_t>(line) : 0;
  since_ = Stopwatch::now();
}

void Profile::on_begin() {
  ++calls_;
  move_to(0);
}

void Profile::on_line(lua_State* lua, lua_Debug& frame) {
  charge();
  if (!is_program_code(lua, frame)) return move_to(static_cast<int>(current_));
  move_to(frame.currentline);
  ++lines_[current_].hits;
}

// Lua does not announce the caller's line again, though the rest of it has yet to run.
void Profile::on_return(lua_State* lua, lua_Debug& /*frame*/) {
  charge();
  move_to(program_line(lua, 1));
}

}  // namespace perigee::script
