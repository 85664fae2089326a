#include "script/workbench/debugger/inspection.h"

#include <fmt/core.h>

#include <utility>

#include "base/text.h"
#include "script/lib/openers.h"

namespace perigee::script {
namespace {

// Each function describes the value on top of the stack, and leaves it there.
class ValueDescriber {
 public:
  ValueDescriber(lua_State* lua, size_t longest) : lua_(lua), longest_(longest) {}

  std::string text;

  void describe(int depth) {
    switch (lua_type(lua_, -1)) {
      case LUA_TNIL: text += "nil"; break;
      case LUA_TBOOLEAN: text += lua_toboolean(lua_, -1) != 0 ? "true" : "false"; break;
      case LUA_TNUMBER: text += fmt::format("{:.14g}", lua_tonumber(lua_, -1)); break;
      case LUA_TSTRING: text += quote(to_view(lua_, -1).substr(0, longest_)); break;
      case LUA_TTABLE: describe_table(depth); break;
      // An address would help to defeat the randomisation of the server's memory.
      default: text += concat("<", luaL_typename(lua_, -1), ">");
    }
  }

 private:
  bool is_sequence() const {
    int length = 0;
    for (lua_pushnil(lua_); lua_next(lua_, -2) != 0; lua_pop(lua_, 1)) {
      if (lua_type(lua_, -2) == LUA_TNUMBER && lua_tonumber(lua_, -2) == ++length) continue;
      lua_pop(lua_, 2);
      return false;
    }
    return true;
  }

  void describe_table(int depth) {
    constexpr int kDeepest = 10;
    if (depth == kDeepest || lua_checkstack(lua_, 4) == 0) return void(text += "{...}");
    const bool shows_keys = !is_sequence();
    const char* separator = "";
    text += '{';
    for (lua_pushnil(lua_); lua_next(lua_, -2) != 0; lua_pop(lua_, 1)) {
      if (text.size() > longest_) return lua_pop(lua_, 2);
      text += std::exchange(separator, "; ");
      if (shows_keys) {
        lua_pushvalue(lua_, -2);
        text += '[';
        describe(depth + 1);
        text += "]=";
        lua_pop(lua_, 1);
      }
      describe(depth + 1);
    }
    text += '}';
  }

  lua_State* lua_;
  size_t longest_;
};

int read_gathered_variable(lua_State* lua) {
  lua_pushvalue(lua, 2);
  lua_rawget(lua, lua_upvalueindex(1));
  if (lua_istable(lua, -1)) {
    lua_rawgeti(lua, -1, 1);
  } else {
    lua_pushvalue(lua, 2);
    lua_gettable(lua, LUA_GLOBALSINDEX);
  }
  return 1;
}

int refuse_assignment(lua_State* lua) { raise(lua, "the debugger can read variables, but not assign to them"); }

}  // namespace

std::string value_text(lua_State* lua, int index, size_t longest) {
  ValueDescriber describer(lua, longest);
  luaL_checkstack(lua, 1, "value");
  lua_pushvalue(lua, index);
  describer.describe(0);
  lua_pop(lua, 1);
  return std::move(describer.text);
}

std::string arguments_text(lua_State* lua, size_t longest) {
  std::string text;
  for (int i = 1; i <= lua_gettop(lua) && text.size() < longest; ++i) {
    text += concat(i > 1 ? ", " : "", value_text(lua, i, longest));
  }
  return text;
}

std::string reply_text(const Response& reply) {
  using enum Response::Type;
  switch (reply.type) {
    case kNull: return "NULL";
    case kStatus: return quote("+" + reply.text);
    case kError: return quote("-" + reply.text);
    case kDouble: return "(double) " + reply.text;
    case kInteger:
    case kString:
    case kBoolean: return reply.to_string();
    default: break;
  }
  std::string text;
  for (size_t i = 0; i < reply.elements.size(); ++i) {
    if (i != 0) text += reply.type == kMap && i % 2 == 1 ? " => " : ",";
    text += reply_text(reply.elements[i]);
  }
  return reply.type == kMap   ? concat("{", text, "}")
         : reply.type == kSet ? concat("~(", text, ")")
                              : concat("[", text, "]");
}

void add_variable(lua_State* lua, const char* name) {
  lua_createtable(lua, 1, 0);
  lua_insert(lua, -2);
  lua_rawseti(lua, -2, 1);
  lua_setfield(lua, -2, name);
}

void gather_variables(lua_State* lua) {
  constexpr int kOutermostLevel = 100;
  for (int level = kOutermostLevel; level >= 0; --level) {
    lua_Debug frame;
    if (lua_getstack(lua, level, &frame) == 0 || lua_getinfo(lua, "l", &frame) == 0 || frame.currentline < 0) continue;
    lua_getinfo(lua, "f", &frame);
    lua_insert(lua, -2);
    for (int i = 1; const char* const name = lua_getupvalue(lua, -2, i); ++i) add_variable(lua, name);
    lua_remove(lua, -2);
    for (int i = 1; const char* const name = lua_getlocal(lua, &frame, i); ++i) {
      is_hidden_variable(name) ? lua_pop(lua, 1) : add_variable(lua, name);
    }
  }
}

void make_environment_of_variables(lua_State* lua) {
  lua_newtable(lua);
  lua_newtable(lua);
  lua_pushvalue(lua, -3);
  lib::add_closures(lua, {{"__index", read_gathered_variable}, {"__newindex", refuse_assignment}});
  lua_setmetatable(lua, -2);
  lua_replace(lua, -2);
}

}  // namespace perigee::script
