#include <bit>

#include "script/lib/arguments.h"
#include "script/lib/lua_numbers.h"
#include "script/lib/msgpack.h"
#include "script/lib/openers.h"
#include "script/lib/table_shape.h"

namespace perigee::script::lib {
namespace {

class MessagePacker {
 public:
  explicit MessagePacker(lua_State* lua) : lua_(lua), guard_(RunGuard::of(lua)), out_(lua) {}

  int run() {
    const int count = lua_gettop(lua_);
    if (count == 0) raise_bad_argument(lua_, 0, "MessagePack pack needs input.");
    if (lua_checkstack(lua_, 2 * kDeepestTable + 1) == 0) {
      raise_bad_argument(lua_, 0, "Too many arguments for MessagePack pack.");
    }
    for (int argument = 1; argument <= count; ++argument) pack_value(argument, 0);
    return out_.push_result();
  }

 private:
  // A table below this depth is packed as nil, as on Redis. That is also what ends a cycle.
  static constexpr int kDeepestTable = 16;
  static constexpr uint32_t kLongestFixContainer = 15;

  void pack_value(int index, int depth) {
    guard_.poll(lua_);
    switch (lua_type(lua_, index)) {
      case LUA_TSTRING: return pack_string(to_view(lua_, index));
      case LUA_TNUMBER: return pack_number(lua_tonumber(lua_, index));
      case LUA_TBOOLEAN: return put(lua_toboolean(lua_, index) != 0 ? msgpack::kTrue : msgpack::kFalse);
      case LUA_TTABLE: return depth < kDeepestTable ? pack_table(index, depth + 1) : put(msgpack::kNil);
      default: return put(msgpack::kNil);
    }
  }

  void pack_table(int table, int depth) {
    const int key = lua_gettop(lua_) + 1;
    lua_pushnil(lua_);
    if (lua_next(lua_, table) == 0) return put(msgpack::kFixArray);
    if (lua_type(lua_, key) == LUA_TNUMBER) {
      const std::optional<ArrayShape> shape = measure_array(lua_, guard_, table);
      if (shape && shape->largest_key == shape->key_count) return pack_array(table, shape->key_count, key, depth);
      lua_pushnil(lua_);
      lua_next(lua_, table);
    }
    pack_map(table, key, depth);
  }

  void pack_array(int table, int length, int element, int depth) {
    put_container_header(msgpack::kFixArray, msgpack::kArray16, length);
    for (int i = 0; i < length; ++i) {
      lua_rawgeti(lua_, table, i + 1);
      pack_value(element, depth);
      lua_pop(lua_, 1);
    }
  }

  // Takes the table's first key and value off the stack. Counting as it goes saves a pass over the table.
  void pack_map(int table, int key, int depth) {
    const size_t start = out_.size();
    put(msgpack::kFixMap);
    uint32_t count = 0;
    do {
      pack_value(key, depth);
      pack_value(key + 1, depth);
      ++count;
      lua_pop(lua_, 1);
    } while (lua_next(lua_, table) != 0);
    const size_t header_size = count <= kLongestFixContainer ? 1 : count <= UINT16_MAX ? 3 : 5;
    const size_t body_size = out_.size() - start - 1;
    out_.prepare(header_size);
    char* const header = out_.data() + start;
    if (header_size > 1) std::memmove(header + header_size, header + 1, body_size);
    out_.commit(header);
    put_container_header(msgpack::kFixMap, msgpack::kMap16, count);
    out_.commit(header + header_size + body_size);
  }

  void put_container_header(uint8_t fix_tag, uint8_t tag16, uint32_t count) {
    if (count <= kLongestFixContainer) return put(fix_tag | count);
    count <= UINT16_MAX ? put<uint16_t>(tag16, count) : put<uint32_t>(tag16 + 1, count);
  }

  void pack_string(std::string_view text) {
    const size_t size = text.size();
    if (size < 32) {
      put(msgpack::kFixString | size);
    } else if (size <= UINT8_MAX) {
      put<uint8_t>(msgpack::kString8, size);
    } else {
      size <= UINT16_MAX ? put<uint16_t>(msgpack::kString16, size) : put<uint32_t>(msgpack::kString32, size);
    }
    out_.append(text);
  }

  void pack_number(double number) {
    const int64_t whole = cast_to_signed(number);
    if (static_cast<double>(whole) == number) return whole < 0 ? pack_negative(whole) : pack_natural(whole);
    const auto narrow = static_cast<float>(number);
    if (narrow == number) return put<uint32_t>(msgpack::kFloat32, std::bit_cast<uint32_t>(narrow));
    put<uint64_t>(msgpack::kFloat64, std::bit_cast<uint64_t>(number));
  }

  void pack_natural(int64_t value) {
    if (value <= INT8_MAX) return put(value);
    if (value <= UINT8_MAX) return put<uint8_t>(msgpack::kUint8, value);
    if (value <= UINT16_MAX) return put<uint16_t>(msgpack::kUint16, value);
    value <= UINT32_MAX ? put<uint32_t>(msgpack::kUint32, value) : put<uint64_t>(msgpack::kUint64, value);
  }

  void pack_negative(int64_t value) {
    if (value >= static_cast<int8_t>(msgpack::kNegativeFixInt)) return put(value);
    if (value >= INT8_MIN) return put<uint8_t>(msgpack::kInt8, value);
    if (value >= INT16_MIN) return put<uint16_t>(msgpack::kInt16, value);
    value >= INT32_MIN ? put<uint32_t>(msgpack::kInt32, value) : put<uint64_t>(msgpack::kInt64, value);
  }

  void put(uint64_t byte) { out_.append(static_cast<char>(byte)); }

  template <typename Unsigned>
  void put(uint8_t tag, uint64_t value) {
    char* const to = out_.prepare(1 + sizeof(Unsigned));
    *to = static_cast<char>(tag);
    store(to + 1, static_cast<Unsigned>(__builtin_bswap64(value) >> (64 - 8 * sizeof(Unsigned))));
    out_.commit(to + 1 + sizeof(Unsigned));
  }

  lua_State* lua_;
  RunGuard& guard_;
  Scratch out_;
};

int cmsgpack_pack(lua_State* lua) { return MessagePacker(lua).run(); }

}  // namespace

void add_cmsgpack_pack(lua_State* lua) {
  add_functions(lua, {{"pack", cmsgpack_pack}});
  add_name_and_version(lua, "cmsgpack", "lua-cmsgpack 0.4.0");
}

}  // namespace perigee::script::lib
