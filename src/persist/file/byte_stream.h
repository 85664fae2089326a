#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/buffer.h"

namespace perigee {

// Where a snapshot goes.
class ByteSink {
 public:
  // Takes all of it, or throws.
  virtual void write(std::string_view bytes) = 0;

 protected:
  ~ByteSink() = default;
};

// Where one comes from. The size is known beforehand, so that no length in the input need be believed.
class ByteSource {
 public:
  virtual uint64_t size() const = 0;
  // Fills `bytes`, which must not reach past size(), or throws.
  virtual void read(uint64_t offset, std::span<char> bytes) = 0;

 protected:
  ~ByteSource() = default;
};

class BufferSink final : public ByteSink {
 public:
  explicit BufferSink(Buffer& buffer) : buffer_(buffer) {}
  void write(std::string_view bytes) override { buffer_.append(bytes); }

 private:
  Buffer& buffer_;
};

class MemorySource final : public ByteSource {
 public:
  explicit MemorySource(std::string_view bytes) : bytes_(bytes) {}
  uint64_t size() const override { return bytes_.size(); }
  void read(uint64_t offset, std::span<char> bytes) override { bytes_.copy(bytes.data(), bytes.size(), offset); }

 private:
  std::string_view bytes_;
};

// Adds to `buffer` up to `count` bytes of `source` from `offset`, stopping at `end`. Returns how many.
inline size_t read_into(Buffer& buffer, ByteSource& source, uint64_t offset, size_t count, uint64_t end) {
  count = std::min<uint64_t>(count, end - offset);
  char* const room = buffer.prepare(count);
  source.read(offset, {room, count});
  buffer.commit(room + count);
  return count;
}

}  // namespace perigee
