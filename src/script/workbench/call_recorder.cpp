#include "script/workbench/call_recorder.h"

#include <algorithm>

#include "base/text.h"
#include "script/lib/lua_numbers.h"
#include "script/workbench/source_lines.h"

namespace perigee::script {
namespace {

// Hands out a number of bytes. Each value costs a few, so that empty ones cannot go on for ever.
class Allowance {
 public:
  explicit Allowance(size_t bytes) : left_(bytes) {}

  bool is_spent() const { return left_ == 0; }

  std::string take(std::string_view text) {
    constexpr size_t kOverhead = 8;
    constexpr size_t kLeastShown = 32;
    const std::string_view shown = text.substr(0, std::max(left_, kLeastShown));
    left_ -= std::min(left_, shown.size() + kOverhead);
    if (shown.size() == text.size()) return std::string(text);
    return concat(shown, "... (", text.size() - shown.size(), " more bytes)");
  }

 private:
  size_t left_;
};

// The inverse of LuaReply. Each function reads the value on top of the stack, and leaves it there.
class CommandReplyReader {
 public:
  CommandReplyReader(lua_State* lua, size_t bytes) : lua_(lua), allowance_(bytes) {}

  Response read() {
    switch (lua_type(lua_, -1)) {
      case LUA_TSTRING: return {kString, allowance_.take(to_view(lua_, -1))};
      case LUA_TNUMBER: return {kInteger, allowance_.take(""), lib::cast_to_signed(lua_tonumber(lua_, -1))};
      case LUA_TTABLE: return read_table();
      default: return {lua_toboolean(lua_, -1) != 0 ? kBoolean : kNull, allowance_.take(""), lua_toboolean(lua_, -1)};
    }
  }

 private:
  using enum Response::Type;

  Response read_table() {
    constexpr std::pair<const char*, Response::Type> kTags[] = {
        {"ok", kStatus}, {"err", kError}, {"double", kDouble},          {"big_number", kString},
        {"map", kMap},   {"set", kSet},   {"verbatim_string", kString}, {"string", kString}};
    luaL_checkstack(lua_, 4, "reply");
    for (const auto& [tag, type] : kTags) {
      lua_getfield(lua_, -1, tag);
      if (!lua_isnil(lua_, -1)) return read_tagged(type);
      lua_pop(lua_, 1);
    }
    Response array{kArray, allowance_.take("")};
    const size_t length = lua_objlen(lua_, -1);
    while (array.elements.size() < length && !allowance_.is_spent()) {
      lua_rawgeti(lua_, -1, static_cast<int>(array.elements.size()) + 1);
      array.elements.push_back(read());
      lua_pop(lua_, 1);
    }
    if (const size_t missing = length - array.elements.size(); missing != 0) {
      array.elements.push_back({kStatus, concat("... (", missing, " more elements)")});
    }
    return array;
  }

  // Pops the tag's value.
  Response read_tagged(Response::Type type) {
    Response value = type == kMap || type == kSet ? read_entries(type) : read();
    if (type == kDouble) value.text = double_text(lua_tonumber(lua_, -1)).view();
    value.type = type;
    lua_pop(lua_, 1);
    return value;
  }

  Response read_entries(Response::Type type) {
    Response entries;
    for (lua_pushnil(lua_); lua_next(lua_, -2) != 0; lua_pop(lua_, 1)) {
      if (allowance_.is_spent()) {
        entries.elements.insert(entries.elements.end(), type == kMap ? 2 : 1, {kStatus, "..."});
        lua_pop(lua_, 2);
        break;
      }
      lua_pushvalue(lua_, -2);
      entries.elements.push_back(read());
      lua_pop(lua_, 1);
      if (type == kMap) entries.elements.push_back(read());
    }
    return entries;
  }

  lua_State* lua_;
  Allowance allowance_;
};

}  // namespace

Response read_command_reply(lua_State* lua, size_t bytes) { return CommandReplyReader(lua, bytes).read(); }

std::string Call::to_string() const {
  const auto needs_quotes = [](char c) { return c <= ' ' || c > '~' || c == '"' || c == '\'' || c == '\\'; };
  std::string text;
  for (const std::string& word : words) {
    text += word.empty() || std::any_of(word.begin(), word.end(), needs_quotes) ? quote(word) : word;
    text += ' ';
  }
  return concat(text, "-> ", printable(reply.to_string()));
}

void CallRecorder::before_call(lua_State* /*lua*/, Argv /*argv*/) { started_at_ = Stopwatch::now(); }

void CallRecorder::after_call(lua_State* lua, Argv argv) {
  Call call{.ticks = Stopwatch::between(started_at_, Stopwatch::now())};
  call.line = program_line(lua);
  call.reply = read_command_reply(lua, bytes_);
  Allowance allowance(bytes_);
  for (; !argv.empty() && !allowance.is_spent(); argv = argv.subspan(1)) call.words.push_back(allowance.take(argv[0]));
  if (!argv.empty()) call.words.push_back(concat("... (", argv.size(), " more arguments)"));
  record(std::move(call));
}

}  // namespace perigee::script
