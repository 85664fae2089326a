#include "script/result.h"

#include "engine/engine.h"
#include "engine/session.h"
#include "script/lib/lua_numbers.h"
#include "script/lua_reply.h"

namespace perigee::script {
namespace {

// Twice what cjson decodes by default. Each level takes up to three of the 8,000 slots that a C function may use.
constexpr int kDeepestResult = 2000;
constexpr int kMostTracebackFrames = 16;

std::string_view before_nul(std::string_view text) { return text.substr(0, text.find('\0')); }

// Pushes a field of the table on top of the stack, if it has this type. No metamethod runs, so neither does any Lua.
bool push_field(lua_State* lua, std::string_view name, int type) {
  push(lua, name);
  lua_rawget(lua, -2);
  if (lua_type(lua, -1) == type) return true;
  lua_pop(lua, 1);
  return false;
}

bool is_counted_error(lua_State* lua) {
  if (!push_field(lua, kErrorCountedField, LUA_TBOOLEAN)) return false;
  const bool counted = lua_toboolean(lua, -1) != 0;
  lua_pop(lua, 1);
  return counted;
}

// Each function writes the value on top of the stack, and pops it.
class ResultWriter {
 public:
  ResultWriter(lua_State* lua, Supervisor& supervisor, Context& ctx, bool booleans_are_native)
      : lua_(lua),
        supervisor_(supervisor),
        ctx_(ctx),
        reply_(ctx.session.reply),
        start_(reply_.buffer().size()),
        booleans_are_native_(booleans_are_native) {}

  std::optional<ScriptError> write() {
    write_value(lua_type(lua_, -1));
    return std::move(error_);
  }

 private:
  void reserve(size_t bytes) { supervisor_.require_memory(lua_, reply_.buffer().size() - start_ + bytes); }

  std::string_view text_on_top() {
    const std::string_view text = to_view(lua_, -1);
    reserve(text.size());
    return text;
  }

  void write_value(int type) {
    switch (type) {
      case LUA_TSTRING: reply_.bulk(text_on_top()); break;
      case LUA_TNUMBER: reply_.integer(lib::cast_to_signed(lua_tonumber(lua_, -1))); break;
      case LUA_TBOOLEAN: write_boolean(lua_toboolean(lua_, -1) != 0); break;
      case LUA_TTABLE: write_table(); break;
      default: reply_.null();
    }
    lua_pop(lua_, 1);
  }

  void write_element(int type) {
    write_value(type);
    supervisor_.poll(lua_);
  }

  void write_boolean(bool value) {
    if (booleans_are_native_) return reply_.boolean(value);
    value ? reply_.integer(1) : reply_.null();
  }

  // The rest leave their table on the stack.
  void write_table() {
    if (++depth_ > kDeepestResult || (depth_ > 1 && lua_checkstack(lua_, LUA_MINSTACK) == 0)) {
      supervisor_.raise_stop(lua_, StopCause::kReplyDepth);
    }
    reserve(0);
    if (const int length = length_if_short_list(); length != 0) {
      write_short_list(length);
    } else if (write_tagged()) {
      lua_pop(lua_, 1);
    } else {
      write_array();
    }
    --depth_;
  }

  // Zero unless its keys are 1, 2, 3... For a short table, seeing that is quicker than asking for each of the tags.
  int length_if_short_list() {
    constexpr int kLongestShortList = 6;
    int length = 0;
    for (lua_pushnil(lua_); lua_next(lua_, -2) != 0; lua_pop(lua_, 1)) {
      if (++length > kLongestShortList || lua_type(lua_, -2) != LUA_TNUMBER || lua_tonumber(lua_, -2) != length) {
        lua_pop(lua_, 2);
        return 0;
      }
    }
    return length;
  }

  void write_short_list(int length) {
    reply_.array(static_cast<size_t>(length));
    for (int i = 1; i <= length; ++i) {
      lua_rawgeti(lua_, -1, i);
      write_element(lua_type(lua_, -1));
    }
  }

  void write_array() {
    const Reply::Mark opened = reply_.open(Aggregate::kArray);
    int count = 0;
    for (;; ++count) {
      lua_rawgeti(lua_, -1, count + 1);
      const int type = lua_type(lua_, -1);
      if (type == LUA_TNIL) break;
      write_element(type);
    }
    lua_pop(lua_, 1);
    reply_.close(opened, Aggregate::kArray, static_cast<size_t>(count));
  }

  // A table such as {ok = "DONE"}. If it is one, the tag's value is left above it.
  bool write_tagged() {
    if (push_field(lua_, "err", LUA_TSTRING)) {
      write_error();
    } else if (push_field(lua_, "ok", LUA_TSTRING)) {
      reply_.status(before_nul(text_on_top()));
    } else if (push_field(lua_, "double", LUA_TNUMBER)) {
      reply_.real(lua_tonumber(lua_, -1));
    } else if (push_field(lua_, "big_number", LUA_TSTRING)) {
      write_big_number();
    } else if (push_field(lua_, "verbatim_string", LUA_TTABLE) && write_verbatim()) {
      return true;
    } else if (push_field(lua_, "map", LUA_TTABLE)) {
      write_entries(Aggregate::kMap);
    } else if (push_field(lua_, "set", LUA_TTABLE)) {
      write_entries(Aggregate::kSet);
    } else {
      return false;
    }
    return true;
  }

  void write_error() {
    const std::string_view text = before_nul(text_on_top());
    lua_pushvalue(lua_, -2);
    const bool counted = is_counted_error(lua_);
    lua_pop(lua_, 1);
    if (depth_ == 1) {
      error_ = {std::string(text), counted};
    } else {
      counted ? reply_.error(text) : ctx_.error(text);
    }
  }

  void write_big_number() {
    std::string digits(text_on_top());
    std::replace_if(
        digits.begin(), digits.end(), [](char c) { return c == '\r' || c == '\n'; }, ' ');
    reply_.big_number(digits);
  }

  // Pops the tag's value if it is not of the right form.
  bool write_verbatim() {
    const int tag = lua_gettop(lua_);
    if (push_field(lua_, "format", LUA_TSTRING)) {
      lua_pushvalue(lua_, tag);
      if (push_field(lua_, "string", LUA_TSTRING)) {
        reply_.verbatim(before_nul(to_view(lua_, tag + 1)), text_on_top());
        lua_settop(lua_, tag);
        return true;
      }
    }
    lua_settop(lua_, tag - 1);
    return false;
  }

  void write_entries(Aggregate kind) {
    const Reply::Mark opened = reply_.open(kind);
    size_t count = 0;
    for (lua_pushnil(lua_); lua_next(lua_, -2) != 0; ++count) {
      lua_pushvalue(lua_, -2);
      write_element(lua_type(lua_, -1));
      kind == Aggregate::kMap ? write_element(lua_type(lua_, -1)) : lua_pop(lua_, 1);
    }
    reply_.close(opened, kind, count);
  }

  lua_State* lua_;
  Supervisor& supervisor_;
  Context& ctx_;
  RespWriter& reply_;
  size_t start_;
  bool booleans_are_native_;
  int depth_ = 0;
  std::optional<ScriptError> error_;
};

ScriptError read_raised_value(lua_State* lua) {
  lua_settop(lua, 1);
  switch (lua_type(lua, 1)) {
    case LUA_TSTRING:
    case LUA_TNUMBER: return {concat("ERR ", before_nul(to_view(lua, 1)))};
    case LUA_TBOOLEAN: return {lua_toboolean(lua, 1) != 0 ? "ERR true" : "ERR false"};
    case LUA_TTABLE: break;
    default: return {concat("ERR ", luaL_typename(lua, 1))};
  }
  const bool counted = is_counted_error(lua);
  if (!push_field(lua, "err", LUA_TSTRING) && !push_field(lua, "err", LUA_TNUMBER)) return {"ERR unknown error"};
  return {std::string(before_nul(to_view(lua, -1))), counted};
}

std::string describe_frame(const lua_Debug& frame) {
  if (frame.name != nullptr) return concat("function '", std::string_view(frame.name).substr(0, LUA_IDSIZE), "'");
  if (frame.what == std::string_view("main")) return "main chunk";
  return concat("function <", frame.short_src, ":", frame.linedefined, ">");
}

}  // namespace

std::optional<ScriptError> write_result(lua_State* lua, Supervisor& supervisor, Context& ctx,
                                        bool booleans_are_native) {
  return ResultWriter(lua, supervisor, ctx, booleans_are_native).write();
}

ScriptError describe_error(lua_State* lua) {
  ScriptError error = read_raised_value(lua);
  lua_Debug frame;
  for (int level = 1; level <= kMostTracebackFrames && lua_getstack(lua, level, &frame) != 0; ++level) {
    lua_getinfo(lua, "Sln", &frame);
    if (frame.currentline < 0) continue;
    // A chunk from loadstring() is named by its whole text.
    if (error.place.empty())
      error.place = concat(*frame.source == '@' ? frame.source : frame.short_src, ":", frame.currentline);
    error.traceback += concat(frame.short_src, ":", frame.currentline, ": in ", describe_frame(frame), "\n");
  }
  return error;
}

}  // namespace perigee::script
