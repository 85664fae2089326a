#pragma once

#include <string_view>

#include "base/buffer.h"
#include "base/numbers.h"
#include "persist/file/byte_stream.h"
#include "persist/rdb/format.h"

namespace perigee::rdb {

inline void require(bool holds, const char* complaint) {
  if (!holds) [[unlikely]]
    throw FormatError(complaint);
}

// Reads the format's lengths, strings and numbers. It trusts nothing: no length is acted on before it has been checked
// against what is left of the input. Faults throw FormatError. A view that it returns lasts until the next call.
class Decoder {
 public:
  explicit Decoder(ByteSource& source) : source_(&source), size_(source.size()) {}
  // Copies nothing, and keeps no checksum.
  explicit Decoder(std::string_view bytes) : size_(bytes.size()), fetched_(size_), window_(bytes) {}

  uint64_t offset() const { return fetched_ - window_.size(); }
  uint64_t remaining() const { return size_ - offset(); }

  std::string_view raw(uint64_t count) {
    if (count > window_.size()) [[unlikely]]
      fetch(count);
    const std::string_view bytes(window_.data(), count);
    window_.remove_prefix(count);
    return bytes;
  }

  // Little-endian.
  template <typename T>
  T fixed() {
    return load<T>(raw(sizeof(T)).data());
  }

  uint64_t length() { return length_from(fixed<uint8_t>()); }

  // A length that counts things, each of which takes at least a byte of the input.
  size_t count() {
    const uint64_t value = length();
    require(value <= remaining(), "a count is larger than the rest of the input");
    return value;
  }

  std::string_view string() {
    const auto first = fixed<uint8_t>();
    return first < kLength14 ? raw(first) : unusual_string(first);
  }

  // Of everything before offset().
  uint64_t checksum();

 private:
  void fetch(uint64_t count);
  uint64_t length_from(uint8_t first);
  std::string_view unusual_string(uint8_t first);
  std::string_view decompress();

  ByteSource* source_ = nullptr;
  uint64_t size_;
  uint64_t fetched_ = 0;
  // The unread end of buffer_. What comes before it has been read, but is not yet in the checksum.
  std::string_view window_;
  Buffer buffer_;
  uint64_t checksum_ = 0;
  Buffer decompressed_;
  NumberText number_{};
};

}  // namespace perigee::rdb
