#include "script/lua_reply.h"

#include <algorithm>

namespace perigee::script {
namespace {

// A count may be far more than the script will be allowed to receive.
constexpr size_t kMostPresized = size_t{1} << 16;

void push_one_line(lua_State* lua, std::string_view text) {
  const auto is_break = [](char c) { return c == '\r' || c == '\n'; };
  if (std::none_of(text.begin(), text.end(), is_break)) return push(lua, text);
  std::string line(text);
  std::replace_if(line.begin(), line.end(), is_break, ' ');
  push(lua, line);
}

}  // namespace

void push_counted_error(lua_State* lua, std::string_view text) {
  push_one_line(lua, text);
  tag_value(lua, "err");
  push(lua, kErrorCountedField);
  lua_pushboolean(lua, 1);
  lua_rawset(lua, -3);
}

void tag_value(lua_State* lua, std::string_view tag) {
  lua_createtable(lua, 0, 1);
  push(lua, tag);
  lua_pushvalue(lua, -3);
  lua_rawset(lua, -3);
  lua_replace(lua, -2);
}

void LuaReply::status(std::string_view text) {
  lua_createtable(lua_, 0, 1);
  script::push(lua_, "ok");
  push_one_line(lua_, text);
  lua_rawset(lua_, -3);
  place();
}

void LuaReply::error(std::string_view text) {
  is_error_ = frames_.empty();
  push_counted_error(lua_, text);
  place();
}

void LuaReply::integer(int64_t value) {
  lua_pushnumber(lua_, static_cast<lua_Number>(value));
  place();
}

void LuaReply::bulk(std::string_view bytes) {
  script::push(lua_, bytes);
  place();
}

void LuaReply::null() {
  resp3() ? lua_pushnil(lua_) : lua_pushboolean(lua_, 0);
  place();
}

void LuaReply::boolean(bool value) {
  if (!resp3()) return integer(value ? 1 : 0);
  lua_pushboolean(lua_, value ? 1 : 0);
  place();
}

void LuaReply::real(double value) {
  if (!resp3()) return bulk(double_text(value));
  lua_pushnumber(lua_, value);
  tag_value(lua_, "double");
  place();
}

void LuaReply::big_number(std::string_view digits) {
  script::push(lua_, digits);
  if (resp3()) tag_value(lua_, "big_number");
  place();
}

void LuaReply::verbatim(std::string_view format, std::string_view text) {
  script::push(lua_, text);
  if (resp3()) {
    tag_value(lua_, "string");
    script::push(lua_, format);
    lua_setfield(lua_, -2, "format");
    tag_value(lua_, "verbatim_string");
  }
  place();
}

void LuaReply::aggregate(Aggregate kind, size_t count) {
  const size_t values = kind == Aggregate::kMap ? count * 2 : count;
  start_table(kind, values, std::min(resp3() ? count : values, kMostPresized));
  if (count == 0) close(0, kind, 0);
}

Reply::Mark LuaReply::open(Aggregate kind) {
  constexpr size_t kLikelyCount = 4;
  start_table(kind, SIZE_MAX, kLikelyCount);
  return 0;
}

void LuaReply::close(Mark /*opened*/, Aggregate /*kind*/, size_t /*count*/) {
  finish_table();
  place();
}

void LuaReply::rewind(Mark /*mark*/) {
  lua_settop(lua_, base_);
  begin(lua_, base_, may_serve_clients_);
}

void LuaReply::start_table(Aggregate kind, size_t expected, size_t room) {
  // A function in C starts with LUA_MINSTACK free slots, and each level takes a table and perhaps a key.
  constexpr size_t kLevelsThatFit = LUA_MINSTACK / 2 - 3;
  if (frames_.size() >= kLevelsThatFit && lua_checkstack(lua_, LUA_MINSTACK) == 0) {
    supervisor_.stop(StopCause::kReplyDepth);
    throw ScriptStopped();
  }
  if (!resp3() || kind == Aggregate::kPush) kind = Aggregate::kArray;
  const auto size = static_cast<int>(room);
  kind == Aggregate::kArray ? lua_createtable(lua_, size, 0) : lua_createtable(lua_, 0, size);
  frames_.push_back({kind, expected});
}

void LuaReply::finish_table() {
  const Aggregate kind = frames_.back().kind;
  frames_.pop_back();
  if (kind != Aggregate::kArray) tag_value(lua_, kind == Aggregate::kMap ? "map" : "set");
}

void LuaReply::place_in_table() {
  if (supervisor_.alerted()) [[unlikely]] {
    supervisor_.review(lua_, may_serve_clients_);
    if (supervisor_.stopped()) throw ScriptStopped();
  }
  do {
    Frame& frame = frames_.back();
    ++frame.filled;
    if (frame.kind == Aggregate::kArray) {
      lua_rawseti(lua_, -2, static_cast<int>(frame.filled));
    } else if (frame.kind == Aggregate::kSet) {
      lua_pushboolean(lua_, 1);
      lua_rawset(lua_, -3);
    } else if (frame.filled % 2 == 0) {
      lua_rawset(lua_, -3);
    }
    if (frame.filled != frame.expected) return;
    finish_table();
  } while (!frames_.empty());
}

}  // namespace perigee::script
