#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

namespace perigee::script::lib {

// A set of byte values, one bit for each.
class ByteSet {
 public:
  constexpr ByteSet() = default;

  // From pairs of first and last bytes: "09af" is the lower-case hexadecimal digits.
  static constexpr ByteSet of_ranges(std::string_view pairs) {
    ByteSet set;
    for (size_t i = 0; i < pairs.size(); i += 2) set.add_range(pairs[i], pairs[i + 1]);
    return set;
  }

  constexpr bool contains(unsigned char byte) const { return (words_[byte / 64] >> (byte % 64) & 1) != 0; }

  constexpr void add(unsigned char byte) { words_[byte / 64] |= uint64_t{1} << (byte % 64); }

  constexpr void add_range(unsigned char first, unsigned char last) {
    for (int word = first / 64; word <= last / 64; ++word) {
      const int below = std::max(first - word * 64, 0);
      const int above = std::max(word * 64 + 63 - last, 0);
      words_[word] |= (~uint64_t{0} << below) & (~uint64_t{0} >> above);
    }
  }

  constexpr void add_all(const ByteSet& other) {
    for (int i = 0; i < kWords; ++i) words_[i] |= other.words_[i];
  }

  constexpr ByteSet complement() const {
    ByteSet set;
    for (int i = 0; i < kWords; ++i) set.words_[i] = ~words_[i];
    return set;
  }

 private:
  static constexpr int kWords = 4;
  uint64_t words_[kWords] = {};
};

}  // namespace perigee::script::lib
