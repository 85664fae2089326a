#include <algorithm>
#include <bit>
#include <cctype>

#include "script/lib/arguments.h"
#include "script/lib/lua_numbers.h"
#include "script/lib/openers.h"

// struct.pack, struct.unpack and struct.size: binary records, described by a format such as ">Hc0".
namespace perigee::script::lib {
namespace {

struct StructField {
  enum class Kind { kSigned, kUnsigned, kFloat, kDouble, kPadByte, kBytes, kTerminated, kControl };

  Kind kind;
  size_t size;  // Zero for "s", for "c0", and for a control.
};
using FieldKind = StructField::Kind;

// Reads the format in argument 1, and keeps the byte order and alignment that it has set so far.
class StructFormat {
 public:
  StructFormat(lua_State* lua, bool skips_unknown_letters)
      : lua_(lua),
        guard_(RunGuard::of(lua)),
        next_(luaL_checkstring(lua, 1)),
        skips_unknown_letters_(skips_unknown_letters) {}

  bool done() const { return *next_ == '\0'; }

  StructField next() {
    guard_.poll(lua_);
    const char option = *next_++;
    switch (option) {
      case 'b': return {FieldKind::kSigned, 1};
      case 'B': return {FieldKind::kUnsigned, 1};
      case 'h': return {FieldKind::kSigned, 2};
      case 'H': return {FieldKind::kUnsigned, 2};
      case 'l': return {FieldKind::kSigned, 8};
      case 'L':
      case 'T': return {FieldKind::kUnsigned, 8};
      case 'i': return {FieldKind::kSigned, read_integer_size()};
      case 'I': return {FieldKind::kUnsigned, read_integer_size()};
      case 'f': return {FieldKind::kFloat, sizeof(float)};
      case 'd': return {FieldKind::kDouble, sizeof(double)};
      case 'x': return {FieldKind::kPadByte, 1};
      case 'c': return {FieldKind::kBytes, read_count(1)};
      case 's': return {FieldKind::kTerminated, 0};
      default: apply_control(option); return {FieldKind::kControl, 0};
    }
  }

  size_t padding_before(StructField field, size_t offset) const {
    if (alignment_ == 1 || field.size == 0 || field.kind == FieldKind::kBytes) return 0;
    const size_t unit = std::min(field.size, alignment_);
    return (unit - (offset & (unit - 1))) & (unit - 1);
  }

  // Where in a field its byte of that significance lies.
  size_t place_of_byte(size_t significance, StructField field) const {
    return big_endian_ ? field.size - 1 - significance : significance;
  }

 private:
  size_t read_count(size_t fallback) {
    if (!is_digit(*next_)) return fallback;
    size_t count = 0;
    for (; is_digit(*next_); ++next_) {
      guard_.poll(lua_);
      count = count * 10 + (*next_ - '0');
      if (count > INT32_MAX) raise(lua_, "integral size overflow");
    }
    return count;
  }

  size_t read_integer_size() {
    constexpr int kWidestInteger = 32;
    const size_t size = read_count(sizeof(int32_t));
    if (size > kWidestInteger) {
      raise(lua_, "integral size %d is larger than limit of %d", static_cast<int>(size), kWidestInteger);
    }
    return size;
  }

  void apply_control(char option) {
    if (option == '>' || option == '<') {
      big_endian_ = option == '>';
    } else if (option == '!') {
      alignment_ = read_count(sizeof(double));
      if (!std::has_single_bit(alignment_)) {
        raise(lua_, "alignment %d is not a power of 2", static_cast<int>(alignment_));
      }
    } else if (option != ' ' && !(skips_unknown_letters_ && std::isalnum(static_cast<unsigned char>(option)) != 0)) {
      raise_bad_argument(lua_, 1, lua_pushfstring(lua_, "invalid format option '%c'", option));
    }
  }

  lua_State* lua_;
  RunGuard& guard_;
  const char* next_;
  bool skips_unknown_letters_;
  bool big_endian_ = false;
  size_t alignment_ = 1;
};

// An integer wider than 64 bits has zeros above them.
void pack_struct_number(Scratch& out, const StructFormat& format, StructField field, double number) {
  uint64_t bits = cast_to_unsigned(number);
  if (field.kind == FieldKind::kFloat) bits = std::bit_cast<uint32_t>(static_cast<float>(number));
  if (field.kind == FieldKind::kDouble) bits = std::bit_cast<uint64_t>(number);
  char* const to = out.prepare(field.size);
  for (size_t i = 0; i < field.size; ++i, bits >>= 8) to[format.place_of_byte(i, field)] = static_cast<char>(bits);
  out.commit(to + field.size);
}

double unpack_struct_number(const char* from, const StructFormat& format, StructField field) {
  const size_t size = std::min(field.size, sizeof(uint64_t));
  uint64_t bits = 0;
  for (size_t i = 0; i < size; ++i) {
    bits |= uint64_t{static_cast<unsigned char>(from[format.place_of_byte(i, field)])} << (8 * i);
  }
  if (field.kind == FieldKind::kFloat) return std::bit_cast<float>(static_cast<uint32_t>(bits));
  if (field.kind == FieldKind::kDouble) return std::bit_cast<double>(bits);
  if (field.kind == FieldKind::kUnsigned || size == 0) return static_cast<double>(bits);
  const size_t unused = 64 - 8 * size;
  return static_cast<double>(static_cast<int64_t>(bits << unused) >> unused);
}

int struct_pack(lua_State* lua) {
  StructFormat format(lua, false);
  lua_pushnil(lua);  // Redis reports a missing argument as nil.
  Scratch out(lua);
  for (int argument = 2; !format.done();) {
    const StructField field = format.next();
    if (const size_t padding = format.padding_before(field, out.size()); padding > 0) out.append(padding, '\0');
    if (field.kind == FieldKind::kBytes || field.kind == FieldKind::kTerminated) {
      const std::string_view text = check_view(lua, argument++);
      // Redis blames the argument after it.
      if (text.size() < field.size) raise_bad_argument(lua, argument, "string too short");
      out.append(field.size == 0 ? text : text.substr(0, field.size));
    } else if (field.kind != FieldKind::kPadByte && field.kind != FieldKind::kControl) {
      pack_struct_number(out, format, field, check_number(lua, argument++));
    }
    if (field.kind == FieldKind::kPadByte || field.kind == FieldKind::kTerminated) out.append('\0');
  }
  return out.push_result();
}

std::string_view struct_data_from(lua_State* lua, std::string_view data, size_t offset, size_t needed) {
  if (needed > data.size() || offset > data.size() - needed) raise_bad_argument(lua, 2, "data string too short");
  return data.substr(offset);
}

// "c0" takes its length from the value before it, which is then not returned.
size_t pop_previous_size(lua_State* lua, int first_result) {
  if (lua_gettop(lua) < first_result || lua_isnumber(lua, -1) == 0) raise(lua, "format 'c0' needs a previous size");
  const size_t size = cast_to_unsigned(lua_tonumber(lua, -1));
  lua_pop(lua, 1);
  return size;
}

int struct_unpack(lua_State* lua) {
  StructFormat format(lua, false);
  const std::string_view data = check_view(lua, 2);
  auto offset = static_cast<size_t>(luaL_optinteger(lua, 3, 1));
  if (offset-- == 0) raise_bad_argument(lua, 3, "offset must be 1 or greater");
  const int first_result = lua_gettop(lua) + 1;
  for (size_t fields = 1; !format.done(); ++fields) {
    StructField field = format.next();
    offset += format.padding_before(field, offset);
    const std::string_view rest = struct_data_from(lua, data, offset, field.size);
    if (fields > LUA_MINSTACK / 2) luaL_checkstack(lua, 2, "too many results");
    if (field.kind == FieldKind::kBytes) {
      if (field.size == 0) field.size = pop_previous_size(lua, first_result);
      push(lua, struct_data_from(lua, data, offset, field.size).substr(0, field.size));
    } else if (field.kind == FieldKind::kTerminated) {
      const size_t length = rest.find('\0');
      if (length == std::string_view::npos) raise(lua, "unfinished string in data");
      push(lua, rest.substr(0, length));
      field.size = length + 1;
    } else if (field.kind != FieldKind::kPadByte && field.kind != FieldKind::kControl) {
      lua_pushnumber(lua, unpack_struct_number(rest.data(), format, field));
    }
    offset += field.size;
  }
  lua_pushinteger(lua, static_cast<lua_Integer>(offset + 1));
  return lua_gettop(lua) - first_result + 1;
}

int struct_size(lua_State* lua) {
  StructFormat format(lua, true);
  size_t size = 0;
  while (!format.done()) {
    const StructField field = format.next();
    if (field.kind == FieldKind::kTerminated) raise_bad_argument(lua, 1, "option 's' has no fixed size");
    if (field.kind == FieldKind::kBytes && field.size == 0) raise_bad_argument(lua, 1, "option 'c0' has no fixed size");
    size += format.padding_before(field, size) + field.size;
  }
  lua_pushinteger(lua, static_cast<lua_Integer>(size));
  return 1;
}

}  // namespace

void add_struct(lua_State* lua) {
  add_functions(lua, {{"pack", struct_pack}, {"unpack", struct_unpack}, {"size", struct_size}});
}

}  // namespace perigee::script::lib
