#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/decimal.h"
#include "script/lib/scratch.h"

// Numbers as Lua 5.1 converts them: the results of printf and strtod, at a fraction of their cost.
namespace perigee::script::lib {

// Lua writes numbers as "%.14g".
inline constexpr int kLuaPrecision = 14;

// Room for any double at any precision that string.format accepts.
inline constexpr size_t kLongestNumber = 512;

// "%.*g" and "%.*f". Each needs kLongestNumber bytes, and returns the end of what it wrote.
char* write_general(char* to, double value, int precision = kLuaPrecision);
char* write_fixed(char* to, double value, int places);

// Appends the string or number at `index`. False for any other type.
inline bool append_as_text(Scratch& out, lua_State* lua, int index) {
  const int type = lua_type(lua, index);
  if (type == LUA_TSTRING) out.append(to_view(lua, index));
  if (type == LUA_TNUMBER) out.commit(write_general(out.prepare(kLongestNumber), lua_tonumber(lua, index)));
  return type == LUA_TSTRING || type == LUA_TNUMBER;
}

using ScannedNumber = ScannedDecimal<double>;

// What strtod finds at the start of `text`, which must be followed by a zero byte, as Lua's strings are.
ScannedNumber scan_number(std::string_view text);

// A C cast is undefined out of range. These give what it gives on x86-64, which is what scripts have met on Redis.
inline int64_t cast_to_signed(double value) {
  return value >= -0x1p63 && value < 0x1p63 ? static_cast<int64_t>(value) : INT64_MIN;
}

inline uint64_t cast_to_unsigned(double value) {
  if (value >= 0x1p63) return value < 0x1p64 ? static_cast<uint64_t>(value) : 0;
  return static_cast<uint64_t>(cast_to_signed(value));
}

}  // namespace perigee::script::lib
