#include "script/compiler.h"

#include "script/supervisor.h"

namespace perigee::script {
namespace {

struct SourceReader {
  Supervisor& supervisor;
  std::string_view rest;
  bool has_begun = false;

  // Some constructs take the parser quadratic time, so it gets small slices, with a look at the clock between them.
  std::string_view next() {
    constexpr size_t kSliceSize = 1024;
    // Lua takes a text that begins with this byte for bytecode. After a space it is a syntax error.
    if (!std::exchange(has_begun, true) && rest.starts_with(LUA_SIGNATURE[0])) return " ";
    if (supervisor.alerted()) supervisor.review_time(true);
    if (supervisor.stopped()) return {};
    const std::string_view slice = rest.substr(0, kSliceSize);
    rest.remove_prefix(slice.size());
    return slice;
  }
};

const char* read_source(lua_State* /*lua*/, void* reader, size_t* size) {
  const std::string_view slice = static_cast<SourceReader*>(reader)->next();
  *size = slice.size();
  return slice.data();
}

}  // namespace

bool compile(lua_State* lua, std::string_view code, const char* chunk_name) {
  if (code.size() > kLongestSource) {
    lua_pushfstring(lua, "the source is longer than %d bytes", static_cast<int>(kLongestSource));
    return false;
  }
  Supervisor& supervisor = Supervisor::of(lua);
  supervisor.poll(lua);
  // The parser does not anchor the name, and a collection must not meet what it has half built.
  lua_pushstring(lua, chunk_name);
  lua_gc(lua, LUA_GCSTOP, 0);
  SourceReader reader{supervisor, code};
  const int status = lua_load(lua, read_source, &reader, chunk_name);
  lua_gc(lua, LUA_GCRESTART, 0);
  if (status != 0 && status != LUA_ERRSYNTAX && status != LUA_ERRRUN) supervisor.stop(StopCause::kMemory);
  supervisor.raise_if_stopped(lua);
  lua_remove(lua, -2);
  return status == 0;
}

}  // namespace perigee::script
