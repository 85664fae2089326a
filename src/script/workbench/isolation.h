#pragma once

#include "base/scoped.h"
#include "script/scripting.h"

namespace perigee::script {

// Lua states for one run, which then leaves no mark on the cache, the statistics or a library's variables.
// SCRIPT KILL and a shutdown reach it all the same.
struct Isolation {
  Isolation(Engine& engine, Scripting& owner)
      : scripts(engine, owner.settings), functions(engine, owner.settings), registered(owner.isolation, this) {}

  ScriptCache scripts;
  LibrarySet functions;
  const ScopedValue<const Isolation*> registered;
};

}  // namespace perigee::script
