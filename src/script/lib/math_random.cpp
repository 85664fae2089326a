#include <cmath>
#include <new>
#include <optional>

#include "base/random.h"
#include "script/lib/arguments.h"
#include "script/lib/libraries.h"
#include "script/lib/openers.h"
#include "script/run_guard.h"

namespace perigee::script {
namespace lib {
namespace {

constexpr const char* kRandomRegistryKey = "perigee.math.random";

// POSIX's lrand48, which is what Redis gives scripts. Each run starts at a place of its own in the sequence, so that
// neither a seed nor the numbers drawn tell on the next run.
class ScriptRandom {
 public:
  void draw_starts_from(Random& source) { starts_ = &source; }

  void seed(uint64_t run, uint32_t seed) {
    run_ = run;
    state_ = uint64_t{seed} << 16 | 0x330e;
  }

  // In [0, 1).
  double fraction(uint64_t run) {
    if (run_ != run) state_ = starts_->next();
    run_ = run;
    state_ = (state_ * 0x5deece66d + 0xb) & ((uint64_t{1} << 48) - 1);
    return static_cast<double>((state_ >> 17) % INT32_MAX) / INT32_MAX;
  }

 private:
  Random own_starts_ = Random::from_entropy();
  Random* starts_ = &own_starts_;
  std::optional<uint64_t> run_;
  uint64_t state_ = 0;
};

ScriptRandom& random_at(lua_State* lua, int index) { return *static_cast<ScriptRandom*>(lua_touserdata(lua, index)); }

int math_random(lua_State* lua) {
  const double fraction = random_at(lua, lua_upvalueindex(1)).fraction(RunGuard::of(lua).run_id());
  const int count = lua_gettop(lua);
  if (count == 0) {
    lua_pushnumber(lua, fraction);
    return 1;
  }
  if (count > 2) raise(lua, "wrong number of arguments");
  const double low = count == 2 ? luaL_checkint(lua, 1) : 1;
  const double high = luaL_checkint(lua, count);
  if (low > high) raise_bad_argument(lua, count, "interval is empty");
  lua_pushnumber(lua, std::floor(fraction * (high - low + 1)) + low);
  return 1;
}

int math_randomseed(lua_State* lua) {
  random_at(lua, lua_upvalueindex(1)).seed(RunGuard::of(lua).run_id(), luaL_checkint(lua, 1));
  return 0;
}

}  // namespace

void add_math_random(lua_State* lua) {
  new (lua_newuserdata(lua, sizeof(ScriptRandom))) ScriptRandom();
  lua_pushvalue(lua, -1);
  lua_setfield(lua, LUA_REGISTRYINDEX, kRandomRegistryKey);
  add_closures(lua, {{"random", math_random}, {"randomseed", math_randomseed}});
}

}  // namespace lib

void seed_math_random(lua_State* lua, Random& source) {
  lua_getfield(lua, LUA_REGISTRYINDEX, lib::kRandomRegistryKey);
  lib::random_at(lua, -1).draw_starts_from(source);
  lua_pop(lua, 1);
}

}  // namespace perigee::script
