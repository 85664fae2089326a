#include "script/lib/pattern_cache.h"

#include <algorithm>

namespace perigee::script::lib {

std::span<PatternStep> PatternCache::compile(lua_State* lua, std::string_view pattern, Scratch& storage) {
  Slot& slot = slots_[reinterpret_cast<uintptr_t>(pattern.data()) % slots_.size()];
  if (pattern.size() >= slot.text.size()) return compile_pattern(lua, pattern.data(), storage);
  if (slot.step_count == 0 || pattern != std::string_view(slot.text.data(), slot.text_size)) {
    slot.step_count = 0;
    slot.text_size = pattern.size();
    *copy_bytes(slot.text.data(), pattern) = '\0';
    const std::span<PatternStep> steps = compile_pattern(lua, slot.text.data(), storage);
    if (steps.size() > slot.steps.size()) return steps;
    std::copy(steps.begin(), steps.end(), slot.steps.begin());
    slot.step_count = steps.size();
  }
  return {slot.steps.data(), slot.step_count};
}

}  // namespace perigee::script::lib
