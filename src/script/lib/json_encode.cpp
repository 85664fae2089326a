#include <cmath>
#include <utility>

#include "script/lib/json.h"
#include "script/lib/table_builder.h"
#include "script/lib/table_shape.h"

namespace perigee::script::lib {
namespace {

// Each method encodes the value on top of the stack and leaves it there.
class JsonEncoder {
 public:
  JsonEncoder(lua_State* lua, const JsonSettings& settings)
      : lua_(lua), guard_(RunGuard::of(lua)), settings_(settings), out_(lua) {}

  void run() {
    encode_value(0);
    out_.push_result();
  }

 private:
  static constexpr int kNotAnArray = -1;

  void encode_value(int depth) {
    guard_.poll(lua_);
    const int type = lua_type(lua_, -1);
    type == LUA_TTABLE ? encode_table(depth + 1) : encode_scalar(type);
  }

  void encode_scalar(int type) {
    if (type == LUA_TSTRING) return append_string(to_view(lua_, -1));
    if (type == LUA_TNUMBER) return append_number(lua_tonumber(lua_, -1));
    if (type == LUA_TBOOLEAN) return lua_toboolean(lua_, -1) != 0 ? out_.append("true") : out_.append("false");
    if (type == LUA_TNIL || (type == LUA_TLIGHTUSERDATA && lua_touserdata(lua_, -1) == nullptr)) {
      return out_.append("null");
    }
    refuse(type, "type not supported");
  }

  void encode_table(int depth) {
    constexpr int kSlotsPerLevel = 3;
    const bool has_room = depth * kSlotsPerLevel < LUA_MINSTACK || lua_checkstack(lua_, kSlotsPerLevel) != 0;
    if (depth > settings_.encode_max_depth || depth > kMostNesting || !has_room) {
      raise(lua_, "Cannot serialise, excessive nesting (%d)", depth);
    }
    if (is_marked_as_array()) return encode_array(static_cast<int>(lua_objlen(lua_, -1)), depth);
    lua_pushnil(lua_);
    if (lua_next(lua_, -2) == 0) return append_empty_object();
    if (lua_type(lua_, -2) == LUA_TNUMBER) {
      const int length = array_length();
      if (length != kNotAnArray) return encode_array(length, depth);
      lua_pushnil(lua_);
      lua_next(lua_, -2);
    }
    encode_object(depth);
  }

  bool is_marked_as_array() {
    if (luaL_getmetafield(lua_, -1, kJsonArrayMark) == 0) return false;
    const bool marked = lua_toboolean(lua_, -1) != 0;
    lua_pop(lua_, 1);
    return marked;
  }

  // Takes the table's first key and value off the stack.
  int array_length() {
    const std::optional<ArrayShape> shape = measure_array(lua_, guard_, lua_gettop(lua_) - 2);
    if (!shape) return kNotAnArray;
    const auto [length, count] = *shape;
    const int64_t ratio = settings_.sparse_ratio;
    if (ratio == 0 || length <= count * ratio || length <= settings_.sparse_safe_length) return length;
    if (settings_.convert_sparse_arrays == JsonSettings::kOff) refuse(LUA_TTABLE, "excessively sparse array");
    return kNotAnArray;
  }

  void encode_array(int length, int depth) {
    out_.append('[');
    for (int i = 0; i < length; ++i) {
      if (i > 0) out_.append(',');
      lua_rawgeti(lua_, -1, i + 1);
      encode_value(depth);
      lua_pop(lua_, 1);
    }
    out_.append(']');
  }

  // Takes the table's first key and value off the stack.
  void encode_object(int depth) {
    char separator = '{';
    do {
      out_.append(std::exchange(separator, ','));
      append_key();
      encode_value(depth);
      lua_pop(lua_, 1);
    } while (lua_next(lua_, -2) != 0);
    out_.append('}');
  }

  void append_empty_object() { out_.append("{}"); }

  void append_key() {
    const int type = lua_type(lua_, -2);
    if (type == LUA_TSTRING) {
      append_string(to_view(lua_, -2));
    } else if (type == LUA_TNUMBER) {
      out_.append('"');
      append_number(lua_tonumber(lua_, -2));
      out_.append('"');
    } else {
      refuse(type, "table key must be a number or string");
    }
    out_.append(':');
  }

  void append_number(double number) {
    if (!std::isfinite(number)) {
      const int policy = settings_.encode_invalid_numbers;
      if (policy == JsonSettings::kOff) refuse(LUA_TNUMBER, "must not be NaN or Inf");
      if (policy == JsonSettings::kAsNull) return out_.append("null");
      if (std::isnan(number)) return out_.append("nan");
    }
    out_.commit(write_general(out_.prepare(kLongestNumber), number, settings_.number_precision));
  }

  void append_string(std::string_view text) {
    out_.append('"');
    for_each_slice(lua_, text, [this](std::string_view slice) {
      const char* const end = slice.data() + slice.size();
      for (const char* next = slice.data();;) {
        const char* const special = find_special_byte<' ', '"', '\\', '/', '\x7f'>(next, end);
        out_.append({next, special});
        if (special == end) return;
        append_escape(*special);
        next = special + 1;
      }
    });
    out_.append('"');
  }

  void append_escape(char byte) {
    out_.append('\\');
    switch (byte) {
      case '"':
      case '\\':
      case '/': return out_.append(byte);
      case '\b': return out_.append('b');
      case '\t': return out_.append('t');
      case '\n': return out_.append('n');
      case '\f': return out_.append('f');
      case '\r': return out_.append('r');
      default: break;
    }
    constexpr std::string_view kHexDigits = "0123456789abcdef";
    out_.append("u00");
    out_.append(kHexDigits[byte / 16]);
    out_.append(kHexDigits[byte % 16]);
  }

  [[noreturn]] void refuse(int type, const char* reason) {
    raise(lua_, "Cannot serialise %s: %s", lua_typename(lua_, type), reason);
  }

  lua_State* lua_;
  RunGuard& guard_;
  const JsonSettings& settings_;
  Scratch out_;
};

}  // namespace

void push_json_text(lua_State* lua, const JsonSettings& settings) { JsonEncoder(lua, settings).run(); }

}  // namespace perigee::script::lib
