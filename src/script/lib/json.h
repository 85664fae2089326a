#pragma once

#include <bit>
#include <cstdint>
#include <string_view>

#include "base/bytes.h"
#include "script/lib/lua_numbers.h"
#include "script/lua.h"

// JSON as Redis's cjson reads and writes it.
namespace perigee::script::lib {

// Switches are ints, since each is an index into its list of choices.
struct JsonSettings {
  static constexpr int kOff = 0;
  static constexpr int kOn = 1;
  static constexpr int kAsNull = 2;

  int convert_sparse_arrays = kOff;
  int sparse_ratio = 2;
  int sparse_safe_length = 10;
  int encode_max_depth = 1000;
  int decode_max_depth = 1000;
  int number_precision = kLuaPrecision;
  int keep_buffer = kOn;  // Accepted and reported, but no buffer outlives a call.
  int encode_invalid_numbers = kOff;
  int decode_invalid_numbers = kOn;
  int mark_arrays = kOff;
};

// A table whose metatable has this field is encoded as an array, even when empty.
inline constexpr const char* kJsonArrayMark = "__is_cjson_array";

// Pushes the text of the value on top of the stack.
void push_json_text(lua_State* lua, const JsonSettings& settings);

// Pushes the value of `text`, which is one of Lua's strings.
void push_json_value(lua_State* lua, std::string_view text, const JsonSettings& settings);

// The first byte from `from` on that is below `kBelow` or one of `kBytes`, or `end`. Tests eight bytes at a time.
template <char kBelow, char... kBytes>
const char* find_special_byte(const char* from, const char* end) {
  constexpr uint64_t kOnes = 0x0101010101010101;
  // Sets the top bit of the first byte that is below `bound`, and of none before it.
  const auto flag_below = [](uint64_t word, char bound) { return (word - kOnes * bound) & ~word & kOnes * 0x80; };
  for (; end - from >= 8; from += 8) {
    const auto word = load<uint64_t>(from);
    const uint64_t flags = (flag_below(word, kBelow) | ... | flag_below(word ^ kOnes * kBytes, 1));
    if (flags != 0) return from + std::countr_zero(flags) / 8;
  }
  while (from != end && static_cast<unsigned char>(*from) >= kBelow && ((*from != kBytes) && ...)) ++from;
  return from;
}

}  // namespace perigee::script::lib
