#pragma once

// What code can see. There are two sets of globals. In the guarded set each library is behind a read-only proxy, and
// the functions that bypass metatables know about proxies. The plain set has neither, and is faster. Code gets plain
// globals only if its bytecode proves that it does nothing with a library but look things up in it.

#include <memory>

#include "script/bytecode.h"
#include "script/lua.h"
#include "script/program.h"

namespace perigee::script {

class Sandbox {
 public:
  // Opens the libraries. Pops the `redis` table, which the caller has built.
  explicit Sandbox(const std::shared_ptr<lua_State>& state);

  static bool may_use_plain_globals(const CodeFacts& facts);

  // Makes the empty table on top of the stack the environment of code with these facts. Names that it lacks, such as
  // KEYS and ARGV, are looked up among the guarded globals.
  void furnish(lua_State* lua, const CodeFacts& facts) const;

  // The real table behind `_G`.
  void push_guarded_globals(lua_State* lua) const { lua_rawgeti(lua, LUA_REGISTRYINDEX, guarded_.slot()); }

 private:
  Anchor plain_;
  Anchor guarded_;
};

// Makes it an error to read a name that the table on top of the stack lacks.
void refuse_unknown_names(lua_State* lua);

}  // namespace perigee::script
