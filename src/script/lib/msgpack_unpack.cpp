#include <bit>

#include "script/lib/msgpack.h"
#include "script/lib/openers.h"
#include "script/lib/table_builder.h"
#include "script/run_guard.h"

namespace perigee::script::lib {
namespace {

constexpr const char* kTooManyUnpacked = "too many return values at once; use unpack_one or unpack_limit instead.";

class MessageUnpacker {
 public:
  MessageUnpacker(lua_State* lua, std::string_view bytes) : lua_(lua), guard_(RunGuard::of(lua)), rest_(bytes) {}

  size_t bytes_left() const { return rest_.size(); }

  // Returns the value's first byte.
  uint8_t push_value(int depth) {
    guard_.poll(lua_);
    const auto tag = read<uint8_t>();
    if (tag >= msgpack::kFixMap && tag < msgpack::kFixArray) {
      push_map(tag - msgpack::kFixMap, depth + 1);
    } else if (tag >= msgpack::kFixArray && tag < msgpack::kFixString) {
      push_array(tag - msgpack::kFixArray, depth + 1);
    } else if (tag == msgpack::kArray16 || tag == msgpack::kArray32) {
      push_array(tag == msgpack::kArray16 ? read<uint16_t>() : read<uint32_t>(), depth + 1);
    } else if (tag == msgpack::kMap16 || tag == msgpack::kMap32) {
      push_map(tag == msgpack::kMap16 ? read<uint16_t>() : read<uint32_t>(), depth + 1);
    } else {
      push_scalar(tag);
    }
    return tag;
  }

 private:
  std::string_view take(size_t count) {
    if (rest_.size() < count) raise(lua_, "Missing bytes in input.");
    const std::string_view taken(rest_.data(), count);
    rest_.remove_prefix(count);
    return taken;
  }

  template <typename Integer>
  Integer read() {
    uint64_t value = 0;
    for (const char byte : take(sizeof(Integer))) value = value << 8 | static_cast<unsigned char>(byte);
    return static_cast<Integer>(value);
  }

  void push_scalar(uint8_t tag) {
    if (tag >= msgpack::kFixString && tag < msgpack::kNil) return push(lua_, take(tag - msgpack::kFixString));
    switch (tag) {
      case msgpack::kNil: return lua_pushnil(lua_);
      case msgpack::kFalse: return lua_pushboolean(lua_, 0);
      case msgpack::kTrue: return lua_pushboolean(lua_, 1);
      case msgpack::kString8: return push(lua_, take(read<uint8_t>()));
      case msgpack::kString16: return push(lua_, take(read<uint16_t>()));
      case msgpack::kString32: return push(lua_, take(read<uint32_t>()));
      default: return lua_pushnumber(lua_, read_number(tag));
    }
  }

  double read_number(uint8_t tag) {
    if (tag < msgpack::kFixMap || tag >= msgpack::kNegativeFixInt) return static_cast<int8_t>(tag);
    switch (tag) {
      case msgpack::kFloat32: return std::bit_cast<float>(read<uint32_t>());
      case msgpack::kFloat64: return std::bit_cast<double>(read<uint64_t>());
      case msgpack::kUint8: return read<uint8_t>();
      case msgpack::kUint16: return read<uint16_t>();
      case msgpack::kUint32: return read<uint32_t>();
      case msgpack::kInt8: return read<int8_t>();
      case msgpack::kInt16: return read<int16_t>();
      case msgpack::kInt32: return read<int32_t>();
      case msgpack::kUint64:  // Redis reads this one as signed too.
      case msgpack::kInt64: return static_cast<double>(read<int64_t>());
      default: raise(lua_, "Bad data format in input.");
    }
  }

  int descend(int depth, const char* overflow_note) {
    const std::optional<int> room = reserve_for_builder(lua_, depth);
    if (!room) raise(lua_, "stack overflow (%s)", overflow_note);
    return *room;
  }

  // A declared length allocates nothing: the table grows with the elements that are really there.
  void push_array(uint32_t length, int depth) {
    ArrayBuilder array(lua_, descend(depth, "in function mp_decode_to_lua_array"));
    for (; length > 0; --length) array.add(push_value(depth) == msgpack::kNil);
    array.finish();
  }

  void push_map(uint32_t length, int depth) {
    MapBuilder map(lua_, descend(depth, kTooManyUnpacked));
    for (; length > 0; --length) {
      push_value(depth);
      push_value(depth);
      map.add();
    }
    map.finish();
  }

  lua_State* lua_;
  RunGuard& guard_;
  std::string_view rest_;
};

// With neither a limit nor an offset, returns every value. Otherwise the offset to go on from comes first, or -1.
int unpack_messages(lua_State* lua, int limit, int offset) {
  const std::string_view bytes = check_view(lua, 1);
  const auto size = static_cast<int>(bytes.size());
  // Redis's text shows the length where it says "limit".
  if (offset < 0 || limit < 0) raise(lua, "Invalid request to unpack with offset of %d and limit of %d.", offset, size);
  if (static_cast<size_t>(offset) > bytes.size()) {
    raise(lua, "Start offset %d greater than input length %d.", offset, size);
  }
  const bool everything = limit == 0 && offset == 0;
  lua_settop(lua, everything ? 1 : 2);
  MessageUnpacker unpacker(lua, bytes.substr(offset));
  int count = 0;
  for (; unpacker.bytes_left() > 0 && (everything || count < limit); ++count) {
    if (count > 0) luaL_checkstack(lua, 1, kTooManyUnpacked);
    unpacker.push_value(0);
  }
  if (everything) return count;
  luaL_checkstack(lua, 1, kTooManyUnpacked);
  lua_pushinteger(lua,
                  unpacker.bytes_left() == 0 ? -1 : static_cast<lua_Integer>(bytes.size() - unpacker.bytes_left()));
  lua_replace(lua, 2);
  return count + 1;
}

int cmsgpack_unpack(lua_State* lua) { return unpack_messages(lua, 0, 0); }

int cmsgpack_unpack_one(lua_State* lua) { return unpack_messages(lua, 1, luaL_optint(lua, 2, 0)); }

int cmsgpack_unpack_limit(lua_State* lua) {
  const int limit = luaL_checkint(lua, 2);
  return unpack_messages(lua, limit, luaL_optint(lua, 3, 0));
}

}  // namespace

void add_cmsgpack_unpack(lua_State* lua) {
  add_functions(
      lua, {{"unpack", cmsgpack_unpack}, {"unpack_one", cmsgpack_unpack_one}, {"unpack_limit", cmsgpack_unpack_limit}});
}

}  // namespace perigee::script::lib
