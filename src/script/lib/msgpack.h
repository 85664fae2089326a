#pragma once

#include <cstdint>

// The first bytes of MessagePack's values, as far as Redis's cmsgpack knows them: it has no binary or extension types.
namespace perigee::script::lib::msgpack {

// These hold a small length, or value, in their low bits.
inline constexpr uint8_t kFixMap = 0x80;
inline constexpr uint8_t kFixArray = 0x90;
inline constexpr uint8_t kFixString = 0xa0;
inline constexpr uint8_t kNegativeFixInt = 0xe0;

inline constexpr uint8_t kNil = 0xc0;
inline constexpr uint8_t kFalse = 0xc2;
inline constexpr uint8_t kTrue = 0xc3;

// These are followed by a big-endian value or length of that many bits.
inline constexpr uint8_t kFloat32 = 0xca;
inline constexpr uint8_t kFloat64 = 0xcb;
inline constexpr uint8_t kUint8 = 0xcc;
inline constexpr uint8_t kUint16 = 0xcd;
inline constexpr uint8_t kUint32 = 0xce;
inline constexpr uint8_t kUint64 = 0xcf;
inline constexpr uint8_t kInt8 = 0xd0;
inline constexpr uint8_t kInt16 = 0xd1;
inline constexpr uint8_t kInt32 = 0xd2;
inline constexpr uint8_t kInt64 = 0xd3;
inline constexpr uint8_t kString8 = 0xd9;
inline constexpr uint8_t kString16 = 0xda;
inline constexpr uint8_t kString32 = 0xdb;
inline constexpr uint8_t kArray16 = 0xdc;
inline constexpr uint8_t kArray32 = 0xdd;
inline constexpr uint8_t kMap16 = 0xde;
inline constexpr uint8_t kMap32 = 0xdf;

}  // namespace perigee::script::lib::msgpack
