#pragma once

// The numbers of the RDB format. docs/file-formats.md says what follows each.

#include <cstdint>
#include <stdexcept>

namespace perigee::rdb {

// Input that cannot be loaded. The text is for the operator.
class FormatError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Redis and Valkey share versions up to 11. Since then they have given the same type numbers different meanings.
struct Version {
  unsigned number;

  bool is_valkey() const { return number == 80; }
  bool is_readable() const { return is_valkey() || (number >= 1 && number <= 14); }
};

inline constexpr Version kPortableVersion{10};
inline constexpr Version kFieldExpiryVersion{12};

enum class Type : uint8_t {
  kString = 0,
  kList = 1,
  kSet = 2,
  kSortedSetWithTextScores = 3,
  kHash = 4,
  kSortedSet = 5,
  kHashZipmap = 9,
  kListZiplist = 10,
  kSetIntset = 11,
  kSortedSetZiplist = 12,
  kHashZiplist = 13,
  kListOfZiplists = 14,
  kStream = 15,
  kHashListpack = 16,
  kSortedSetListpack = 17,
  kListOfListpacks = 18,
  kStreamWithCounters = 19,
  kSetListpack = 20,
  kStreamWithActiveTimes = 21,
  kValkeyExpiringHash = 22,
  kExpiringHash = 24,
  kExpiringHashListpack = 25,
  kStreamWithProducers = 26,
  kStreamWithReleasedEntries = 27,
};

inline constexpr uint8_t kFirstOpcode = 240;

enum class Opcode : uint8_t {
  kSlotSizes = 244,
  kLibrary = 245,
  kModuleData = 247,
  kIdleSeconds = 248,
  kFrequency = 249,
  kAux = 250,
  kTableSizes = 251,
  kExpiryMs = 252,
  kExpirySeconds = 253,
  kSelectDb = 254,
  kEnd = 255,
};

// The first byte of a length, where it is not the length itself.
inline constexpr uint8_t kLength14 = 0x40;
inline constexpr uint8_t kLength32 = 0x80;
inline constexpr uint8_t kLength64 = 0x81;

// The first byte of a string, where it is not a length.
inline constexpr uint8_t kStringInt8 = 0xC0;
inline constexpr uint8_t kStringInt16 = 0xC1;
inline constexpr uint8_t kStringInt32 = 0xC2;
inline constexpr uint8_t kStringLzf = 0xC3;

}  // namespace perigee::rdb
