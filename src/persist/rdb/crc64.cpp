#include "persist/rdb/crc64.h"

#include <array>

#if defined(__x86_64__)
#include <wmmintrin.h>
#endif

#include "base/bytes.h"

namespace perigee {
namespace {

// Polynomials are reflected: the top bit is the constant term.
constexpr uint64_t times_x_to_the(unsigned power, uint64_t polynomial) {
  constexpr uint64_t kJones = 0x95ac9329ac4bc9b5;
  for (; power > 0; --power) polynomial = polynomial >> 1 ^ ((polynomial & 1) != 0 ? kJones : 0);
  return polynomial;
}

// What a byte adds to the checksum when `n` more follow it.
constexpr auto kCrcSlices = [] {
  std::array<std::array<uint64_t, 256>, 8> slices{};
  for (unsigned byte = 0; byte < 256; ++byte) {
    uint64_t remainder = byte;
    for (auto& slice : slices) slice[byte] = remainder = times_x_to_the(8, remainder);
  }
  return slices;
}();

uint64_t crc64_by_table(std::string_view bytes, uint64_t crc) {
  for (; bytes.size() >= 8; bytes.remove_prefix(8)) {
    const uint64_t word = crc ^ load<uint64_t>(bytes.data());
    crc = 0;
#pragma GCC unroll 8
    for (unsigned i = 0; i < 8; ++i) crc ^= kCrcSlices[7 - i][word >> (8 * i) & 0xFF];
  }
  for (const char byte : bytes) crc = crc >> 8 ^ kCrcSlices[0][(crc ^ static_cast<uint8_t>(byte)) & 0xFF];
  return crc;
}

#if defined(__x86_64__)
// Folds the input, 16 bytes at a step, into 16 bytes that leave the same remainder.
[[gnu::target("pclmul")]] uint64_t crc64_by_folding(std::string_view bytes, uint64_t crc) {
  // The halves move 192 and 128 bits, and a product of reflected operands gains one power by itself.
  constexpr uint64_t kOne = uint64_t{1} << 63;
  constexpr auto kFirstHalf = static_cast<int64_t>(times_x_to_the(191, kOne));
  constexpr auto kSecondHalf = static_cast<int64_t>(times_x_to_the(127, kOne));
  const __m128i shifts = _mm_set_epi64x(kSecondHalf, kFirstHalf);
  __m128i folded = load<__m128i>(bytes.data()) ^ _mm_cvtsi64_si128(static_cast<int64_t>(crc));
  for (bytes.remove_prefix(16); bytes.size() >= 16; bytes.remove_prefix(16)) {
    folded = _mm_clmulepi64_si128(folded, shifts, 0x00) ^ _mm_clmulepi64_si128(folded, shifts, 0x11) ^
             load<__m128i>(bytes.data());
  }
  return crc64_by_table(bytes, crc64_by_table({reinterpret_cast<const char*>(&folded), sizeof(folded)}, 0));
}
#endif

}  // namespace

uint64_t crc64(std::string_view bytes, uint64_t crc) {
#if defined(__x86_64__)
  if (bytes.size() >= 64 && __builtin_cpu_supports("pclmul")) return crc64_by_folding(bytes, crc);
#endif
  return crc64_by_table(bytes, crc);
}

}  // namespace perigee
