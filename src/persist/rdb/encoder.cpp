#include "persist/rdb/encoder.h"

#include <liblzf/lzf.h>

#include "persist/rdb/crc64.h"

namespace perigee::rdb {

void Encoder::long_length(uint64_t value) {
  if (value < 1 << 14) return fixed(__builtin_bswap16(static_cast<uint16_t>(kLength14 << 8 | value)));
  fixed(value <= UINT32_MAX ? kLength32 : kLength64);
  value <= UINT32_MAX ? fixed(__builtin_bswap32(static_cast<uint32_t>(value))) : fixed(__builtin_bswap64(value));
}

void Encoder::long_string(std::string_view bytes) {
  if (compresses_ && try_compressed(bytes)) return;
  length(bytes.size());
  raw(bytes);
}

// Compressing is slower than writing, so it must save a quarter.
bool Encoder::try_compressed(std::string_view bytes) {
  constexpr unsigned kMostPasses = 63;
  if (passes_left_ > 0) {
    --passes_left_;
    return false;
  }
  const auto most = static_cast<unsigned>(bytes.size() - bytes.size() / 4);
  char* const out = compressed_.prepare(most);
  const unsigned size = lzf_compress(bytes.data(), static_cast<unsigned>(bytes.size()), out, most);
  if (size == 0) {
    passes_left_ = std::exchange(passes_per_try_, std::min(passes_per_try_ * 2 + 1, kMostPasses));
    return false;
  }
  passes_per_try_ = 0;
  fixed(kStringLzf);
  length(size);
  length(bytes.size());
  raw({out, size});
  return true;
}

void Encoder::raw(std::string_view bytes) {
  if (buffer_.size() + bytes.size() > kPiece) flush();
  bytes.size() < kPiece ? buffer_.append(bytes) : emit(bytes);
}

void Encoder::finish() {
  fixed(crc64(buffer_.view(), checksum_));
  sink_.write(buffer_.view());
  buffer_.clear();
}

void Encoder::flush() {
  emit(buffer_.view());
  buffer_.clear();
}

void Encoder::emit(std::string_view bytes) {
  checksum_ = crc64(bytes, checksum_);
  sink_.write(bytes);
}

}  // namespace perigee::rdb
