#pragma once

#include <array>
#include <span>
#include <string_view>

#include "script/lib/pattern.h"

namespace perigee::script::lib {

// The steps of the short patterns last used, since compiling one costs as much as matching it against a key.
// Lua interns strings, so a pattern's address picks its slot; the text decides whether the slot is still its own.
class PatternCache {
 public:
  // As compile_pattern(). The steps last until the next call, so no Lua code may run while they are in use.
  std::span<PatternStep> compile(lua_State* lua, std::string_view pattern, Scratch& storage);

 private:
  struct Slot {
    size_t text_size = 0;
    size_t step_count = 0;  // Zero while the slot is empty.
    std::array<char, 64> text;
    std::array<PatternStep, 24> steps;
  };

  // A prime, to spread aligned addresses.
  std::array<Slot, 13> slots_;
};

}  // namespace perigee::script::lib
