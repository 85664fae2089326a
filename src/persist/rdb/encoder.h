#pragma once

#include <string_view>

#include "base/buffer.h"
#include "persist/file/byte_stream.h"
#include "persist/rdb/format.h"

namespace perigee::rdb {

// Writes the format's lengths, strings and numbers to a sink, in large pieces, and sums what it writes.
class Encoder {
 public:
  Encoder(ByteSink& sink, bool compresses) : sink_(sink), compresses_(compresses) {}

  // Little-endian, as it is in memory. Also for a Type or an Opcode.
  template <typename T>
  void fixed(T value) {
    char* const out = buffer_.prepare(sizeof(T));
    store(out, value);
    buffer_.commit(out + sizeof(T));
  }

  void length(uint64_t value) { value < kLength14 ? fixed(static_cast<uint8_t>(value)) : long_length(value); }

  void string(std::string_view bytes) {
    if (bytes.size() >= kLength14) return long_string(bytes);
    char* const out = buffer_.prepare(1 + bytes.size());
    *out = static_cast<char>(bytes.size());
    buffer_.commit(copy_bytes(out + 1, bytes));
    if (buffer_.size() >= kPiece) flush();
  }

  void raw(std::string_view bytes);

  // Adds the checksum, and hands the rest to the sink.
  void finish();

 private:
  // Small enough to stay in the processor's cache from being filled to being written.
  static constexpr size_t kPiece = 256 * 1024;

  void long_length(uint64_t value);
  void long_string(std::string_view bytes);
  bool try_compressed(std::string_view bytes);
  void flush();
  void emit(std::string_view bytes);

  ByteSink& sink_;
  bool compresses_;
  Buffer buffer_;
  Buffer compressed_;
  uint64_t checksum_ = 0;
  // After strings that would not shrink, more and more are passed over between tries.
  unsigned passes_per_try_ = 0;
  unsigned passes_left_ = 0;
};

}  // namespace perigee::rdb
