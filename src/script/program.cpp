#include "script/program.h"

#include "base/text.h"
#include "script/lua.h"

namespace perigee::script {

std::optional<ProgramFlags> parse_program_flag(std::string_view name) {
  for (size_t bit = 0; bit < kProgramFlagNames.size(); ++bit) {
    if (kProgramFlagNames[bit] == name) return static_cast<ProgramFlags>(1U << bit);
  }
  return std::nullopt;
}

CommandFlags flags_of_call(CommandFlags command, ProgramFlags declared) {
  command &= ~kStale;
  if ((declared & kUndeclared) != 0) return command;
  command &= ~kMayReplicate;
  if ((declared & kNoWrites) == 0) command |= (declared & kAllowOom) != 0 ? kWrite : kWrite | kDenyOom;
  return (declared & kAllowStale) != 0 ? command | kStale : command;
}

Anchor::Anchor(const std::shared_ptr<lua_State>& state)
    : state_(state), slot_(luaL_ref(state.get(), LUA_REGISTRYINDEX)) {}

Anchor& Anchor::operator=(Anchor&& other) noexcept {
  state_.swap(other.state_);
  std::swap(slot_, other.slot_);
  return *this;
}

Anchor::~Anchor() {
  if (const auto state = state_.lock()) luaL_unref(state.get(), LUA_REGISTRYINDEX, slot_);
}

std::string Program::describe() const {
  if (kind == Kind::kScript) return concat("script ", quote(name), " (", id, ")");
  return concat(kind == Kind::kFunction ? "function " : "library ", quote(name));
}

}  // namespace perigee::script
