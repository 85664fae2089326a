#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

// Unaligned access to raw bytes, in the machine's own order.
namespace perigee {

static_assert(std::endian::native == std::endian::little && sizeof(void*) == 8,
              "Perigee needs a 64-bit little-endian machine");

template <typename T>
T load(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof(T));
  return value;
}

template <typename T>
void store(void* to, T value) {
  std::memcpy(to, &value, sizeof(T));
}

// Starts loading the cache line. GCC deletes calls to a function that does nothing else, unless it holds an asm.
inline void prefetch_line(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");
}

// memcpy that returns the end, and saves the call for the short strings that most requests are made of.
inline char* copy_bytes(char* to, std::string_view bytes) {
  const char* const from = bytes.data();
  const size_t size = bytes.size();
  if (size > 16) {
    std::memcpy(to, from, size);
  } else if (size >= 8) {
    store(to, load<uint64_t>(from));
    store(to + size - 8, load<uint64_t>(from + size - 8));
  } else if (size >= 4) {
    store(to, load<uint32_t>(from));
    store(to + size - 4, load<uint32_t>(from + size - 4));
  } else if (size > 0) {
    to[0] = from[0];
    to[size / 2] = from[size / 2];
    to[size - 1] = from[size - 1];
  }
  return to + size;
}

// The same economy for a comparison.
inline bool equal_bytes(std::string_view a, std::string_view b) {
  const size_t size = a.size();
  if (size != b.size()) return false;
  const auto ends_equal = [&]<typename Word>(Word) {
    const size_t last = size - sizeof(Word);
    return load<Word>(a.data()) == load<Word>(b.data()) && load<Word>(a.data() + last) == load<Word>(b.data() + last);
  };
  if (size > 16) return std::memcmp(a.data(), b.data(), size) == 0;
  if (size >= 8) return ends_equal(uint64_t{});
  if (size >= 4) return ends_equal(uint32_t{});
  return size == 0 || (a[0] == b[0] && a[size / 2] == b[size / 2] && a[size - 1] == b[size - 1]);
}

}  // namespace perigee
