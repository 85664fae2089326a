#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>

#include "script/lib/arguments.h"
#include "script/lib/openers.h"

// The bit library: operations on 32 bits, whose results are signed.
namespace perigee::script::lib {
namespace {

// Adding 2^52 + 2^51 rounds a number to an integer, and leaves that modulo 2^32 in the low bits of the sum.
uint32_t check_bits(lua_State* lua, int argument) {
  return static_cast<uint32_t>(std::bit_cast<uint64_t>(check_number(lua, argument) + 0x1.8p52));
}

int push_bits(lua_State* lua, uint32_t bits) {
  lua_pushnumber(lua, static_cast<int32_t>(bits));
  return 1;
}

template <typename Operation>
int bit_fold(lua_State* lua) {
  uint32_t bits = check_bits(lua, 1);
  for (int argument = lua_gettop(lua); argument > 1; --argument) bits = Operation()(bits, check_bits(lua, argument));
  return push_bits(lua, bits);
}

template <uint32_t (*shift)(uint32_t, int)>
int bit_shift(lua_State* lua) {
  const uint32_t bits = check_bits(lua, 1);
  return push_bits(lua, shift(bits, static_cast<int>(check_bits(lua, 2) % 32)));
}

uint32_t shift_left(uint32_t bits, int count) { return bits << count; }
uint32_t shift_right(uint32_t bits, int count) { return bits >> count; }
uint32_t shift_right_signed(uint32_t bits, int count) { return static_cast<int32_t>(bits) >> count; }
uint32_t rotate_left(uint32_t bits, int count) { return std::rotl(bits, count); }
uint32_t rotate_right(uint32_t bits, int count) { return std::rotr(bits, count); }

int bit_tobit(lua_State* lua) { return push_bits(lua, check_bits(lua, 1)); }
int bit_bnot(lua_State* lua) { return push_bits(lua, ~check_bits(lua, 1)); }
int bit_bswap(lua_State* lua) { return push_bits(lua, __builtin_bswap32(check_bits(lua, 1))); }

// A negative count of digits asks for upper case.
int bit_tohex(lua_State* lua) {
  constexpr int64_t kMostDigits = 8;
  uint32_t bits = check_bits(lua, 1);
  const int64_t wanted = lua_isnone(lua, 2) ? kMostDigits : static_cast<int32_t>(check_bits(lua, 2));
  const char* const alphabet = wanted < 0 ? "0123456789ABCDEF" : "0123456789abcdef";
  const auto count = static_cast<size_t>(std::min(wanted < 0 ? -wanted : wanted, kMostDigits));
  char digits[kMostDigits];
  for (size_t i = count; i > 0; --i, bits /= 16) digits[i - 1] = alphabet[bits % 16];
  push(lua, {digits, count});
  return 1;
}

}  // namespace

void add_bit(lua_State* lua) {
  add_functions(lua, {{"tobit", bit_tobit},
                      {"bnot", bit_bnot},
                      {"band", bit_fold<std::bit_and<uint32_t>>},
                      {"bor", bit_fold<std::bit_or<uint32_t>>},
                      {"bxor", bit_fold<std::bit_xor<uint32_t>>},
                      {"lshift", bit_shift<shift_left>},
                      {"rshift", bit_shift<shift_right>},
                      {"arshift", bit_shift<shift_right_signed>},
                      {"rol", bit_shift<rotate_left>},
                      {"ror", bit_shift<rotate_right>},
                      {"bswap", bit_bswap},
                      {"tohex", bit_tohex}});
}

}  // namespace perigee::script::lib
