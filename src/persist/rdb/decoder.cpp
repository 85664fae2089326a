#include "persist/rdb/decoder.h"

#include <liblzf/lzf.h>

#include "persist/rdb/crc64.h"

namespace perigee::rdb {
namespace {

uint64_t within_string_limit(uint64_t size) {
  require(size <= INT32_MAX, "a string is longer than 2 GB");
  return size;
}

}  // namespace

uint64_t Decoder::checksum() {
  const size_t read = buffer_.size() - window_.size();
  checksum_ = crc64(buffer_.view().substr(0, read), checksum_);
  buffer_.consume(read);
  return checksum_;
}

void Decoder::fetch(uint64_t count) {
  // The pieces start small, for a reader that wants only the head of a file.
  constexpr uint64_t kSmallestPiece = 4096;
  constexpr uint64_t kLargestPiece = 256 * 1024;
  require(count <= remaining(), "the input ends too soon");
  checksum();
  const uint64_t piece = std::clamp(fetched_, kSmallestPiece, kLargestPiece);
  fetched_ += read_into(buffer_, *source_, fetched_, std::max(count - window_.size(), piece), size_);
  window_ = buffer_.view();
}

uint64_t Decoder::length_from(uint8_t first) {
  if (first < kLength14) return first;
  if (first < kLength32) return static_cast<uint64_t>(first - kLength14) << 8 | fixed<uint8_t>();
  if (first == kLength32) return __builtin_bswap32(fixed<uint32_t>());
  require(first == kLength64, "a length has an unknown encoding");
  return __builtin_bswap64(fixed<uint64_t>());
}

std::string_view Decoder::unusual_string(uint8_t first) {
  switch (first) {
    case kStringInt8: return number_ = integer_text(fixed<int8_t>());
    case kStringInt16: return number_ = integer_text(fixed<int16_t>());
    case kStringInt32: return number_ = integer_text(fixed<int32_t>());
    case kStringLzf: return decompress();
    default: return raw(within_string_limit(length_from(first)));
  }
}

std::string_view Decoder::decompress() {
  // LZF's longest back-reference makes 264 bytes out of three.
  constexpr uint64_t kBestRatio = 88;
  const auto packed_size = static_cast<unsigned>(within_string_limit(length()));
  const auto size = static_cast<unsigned>(within_string_limit(length()));
  require(size != 0 && size <= packed_size * kBestRatio, "a compressed string claims an impossible length");
  const std::string_view packed = raw(packed_size);
  char* const out = decompressed_.prepare(size);
  require(lzf_decompress(packed.data(), packed_size, out, size) == size, "a compressed string is damaged");
  return {out, size};
}

}  // namespace perigee::rdb
