#include "script/lib/json.h"
#include "script/lib/json_lexer.h"
#include "script/lib/table_builder.h"

namespace perigee::script::lib {
namespace {

class JsonDecoder {
 public:
  JsonDecoder(lua_State* lua, std::string_view text, const JsonSettings& settings)
      : lua_(lua),
        max_depth_(settings.decode_max_depth),
        array_metatable_(settings.mark_arrays == JsonSettings::kOn ? push_array_metatable(lua) : 0),
        lexer_(lua, text, settings.decode_invalid_numbers == JsonSettings::kOn) {}

  void run() {
    push_value(lexer_.next(), 0);
    expect(lexer_.next(), JsonToken::kEnd, "the end");
  }

 private:
  // A script can write to it, so each call makes its own.
  static int push_array_metatable(lua_State* lua) {
    lua_createtable(lua, 0, 1);
    lua_pushboolean(lua, 1);
    lua_setfield(lua, -2, kJsonArrayMark);
    return lua_gettop(lua);
  }

  void expect(JsonToken found, JsonToken wanted, const char* description) {
    if (found != wanted) lexer_.raise_unexpected(found, description);
  }

  void push_value(JsonToken token, int depth) {
    switch (token) {
      case JsonToken::kObjectBegin: return push_object(depth + 1);
      case JsonToken::kArrayBegin: return push_array(depth + 1);
      case JsonToken::kString: return push_string();
      case JsonToken::kNumber: return lua_pushnumber(lua_, lexer_.number());
      case JsonToken::kTrue: return lua_pushboolean(lua_, 1);
      case JsonToken::kFalse: return lua_pushboolean(lua_, 0);
      case JsonToken::kNull: return lua_pushlightuserdata(lua_, nullptr);
      default: lexer_.raise_unexpected(token, "value");
    }
  }

  void push_string() { push(lua_, lexer_.string()); }

  int descend(int depth) {
    const std::optional<int> room = reserve_for_builder(lua_, depth);
    if (depth > max_depth_ || !room) {
      raise(lua_, "Found too many nested data structures (%d) at character %d", depth, lexer_.position());
    }
    return *room;
  }

  void push_object(int depth) {
    MapBuilder object(lua_, descend(depth));
    JsonToken token = lexer_.next();
    for (bool more = token != JsonToken::kObjectEnd; more;) {
      expect(token, JsonToken::kString, "object key string");
      push_string();
      expect(lexer_.next(), JsonToken::kColon, "colon");
      push_value(lexer_.next(), depth);
      object.add();
      more = continues(JsonToken::kObjectEnd, "comma or object end");
      if (more) token = lexer_.next();
    }
    object.finish();
  }

  void push_array(int depth) {
    ArrayBuilder array(lua_, descend(depth));
    JsonToken token = lexer_.next();
    for (bool more = token != JsonToken::kArrayEnd; more;) {
      push_value(token, depth);
      array.add();
      more = continues(JsonToken::kArrayEnd, "comma or array end");
      if (more) token = lexer_.next();
    }
    array.finish();
    if (array_metatable_ == 0) return;
    lua_pushvalue(lua_, array_metatable_);
    lua_setmetatable(lua_, -2);
  }

  bool continues(JsonToken closer, const char* description) {
    const JsonToken token = lexer_.next();
    if (token == JsonToken::kComma) return true;
    expect(token, closer, description);
    return false;
  }

  lua_State* lua_;
  int max_depth_;
  int array_metatable_;  // Its stack index, or 0.
  JsonLexer lexer_;
};

}  // namespace

void push_json_value(lua_State* lua, std::string_view text, const JsonSettings& settings) {
  if (text.size() >= 2 && (text[0] == '\0' || text[1] == '\0')) {
    raise(lua, "JSON parser does not support UTF-16 or UTF-32");
  }
  JsonDecoder(lua, text, settings).run();
}

}  // namespace perigee::script::lib
