#include "persist/rdb/packed_formats.h"

#include <bit>

#include "persist/rdb/decoder.h"

namespace perigee::rdb {
namespace {

constexpr uint8_t kPackedEnd = 0xFF;
constexpr uint16_t kUnknownCount = UINT16_MAX;

int64_t sign_extend(uint64_t value, size_t bits) { return static_cast<int64_t>(value << (64 - bits)) >> (64 - bits); }

int64_t read_signed(Decoder& in, size_t bytes) {
  uint64_t value = 0;
  std::memcpy(&value, in.raw(bytes).data(), bytes);
  return sign_extend(value, bytes * 8);
}

void append_little_endian(std::string& out, uint64_t value, size_t bytes) {
  out.append(reinterpret_cast<const char*>(&value), bytes);
}

// A listpack element ends with its own size, seven bits to a byte.
size_t back_length_size(size_t element_size) { return (std::bit_width(element_size) + 6) / 7; }

// Redis 7.0 puts a zero before a size that fills all its bits, such as 16,383. Redis 8.8 and Valkey 9.1 do not.
void skip_back_length(Decoder& in, size_t element_size) {
  if (in.raw(back_length_size(element_size))[0] == 0) in.raw(1);
}

Element read_listpack_element(Decoder& in, uint8_t first) {
  if (first < 0x80) return int64_t{first};
  if (first < 0xC0) return in.raw(first & 0x3F);
  if (first < 0xE0) return sign_extend(uint64_t{first} << 8 | in.fixed<uint8_t>(), 13);
  if (first < 0xF0) return in.raw((first & 0x0FU) << 8 | in.fixed<uint8_t>());
  if (first == 0xF0) return in.raw(in.fixed<uint32_t>());
  require(first <= 0xF4, "a listpack element has an unknown encoding");
  return read_signed(in, first == 0xF4 ? 8 : first - 0xEFU);
}

Element read_ziplist_element(Decoder& in) {
  const auto first = in.fixed<uint8_t>();
  if (first < 0x40) return in.raw(first);
  if (first < 0x80) return in.raw((first & 0x3FU) << 8 | in.fixed<uint8_t>());
  if (first < 0xC0) return in.raw(__builtin_bswap32(in.fixed<uint32_t>()));
  if (first >= 0xF1 && first <= 0xFD) return int64_t{first - 0xF1};
  switch (first) {
    case 0xFE: return read_signed(in, 1);
    case 0xC0: return read_signed(in, 2);
    case 0xF0: return read_signed(in, 3);
    case 0xD0: return read_signed(in, 4);
    case 0xE0: return read_signed(in, 8);
    default: throw FormatError("a ziplist element has an unknown encoding");
  }
}

// Both begin with their size and a count, and close with an end byte.
std::vector<Element> unpack_sequence(Decoder& in, bool is_ziplist) {
  const uint64_t size = in.remaining();
  require(in.fixed<uint32_t>() == size, "a packed sequence has the wrong size");
  if (is_ziplist) in.fixed<uint32_t>();  // where its last element starts
  const auto count = in.fixed<uint16_t>();
  std::vector<Element> elements;
  elements.reserve(std::min<size_t>(count, size / 2));
  for (auto first = in.fixed<uint8_t>(); first != kPackedEnd; first = in.fixed<uint8_t>()) {
    if (is_ziplist) {
      if (first == 0xFE) in.fixed<uint32_t>();  // the size of the element before
      elements.push_back(read_ziplist_element(in));
    } else {
      const uint64_t start = in.offset() - 1;
      elements.push_back(read_listpack_element(in, first));
      skip_back_length(in, in.offset() - start);
    }
  }
  require(count == kUnknownCount || count == elements.size(), "a packed sequence has the wrong count");
  return elements;
}

std::vector<Element> unpack_intset(Decoder& in) {
  const auto width = in.fixed<uint32_t>();
  require(width == 2 || width == 4 || width == 8, "an intset has an unknown width");
  const uint64_t count = in.fixed<uint32_t>();
  require(count * width == in.remaining(), "an intset has the wrong size");
  std::vector<Element> elements;
  elements.reserve(count);
  while (in.remaining() != 0) elements.emplace_back(read_signed(in, width));
  return elements;
}

std::vector<Element> unpack_zipmap(Decoder& in) {
  const auto length_from = [&in](uint8_t first) { return first < 254 ? first : in.fixed<uint32_t>(); };
  in.fixed<uint8_t>();  // a count that may be stale
  std::vector<Element> elements;
  for (auto first = in.fixed<uint8_t>(); first != kPackedEnd; first = in.fixed<uint8_t>()) {
    elements.emplace_back(in.raw(length_from(first)));
    const uint32_t size = length_from(in.fixed<uint8_t>());
    const auto padding = in.fixed<uint8_t>();
    elements.emplace_back(in.raw(size));
    in.raw(padding);
  }
  return elements;
}

}  // namespace

int64_t Element::integer() const {
  if (const auto number = parse_integer(text())) return *number;
  throw FormatError("a packed element should be an integer");
}

std::vector<Element> unpack(PackedFormat format, std::string_view bytes) {
  Decoder in(bytes);
  auto elements = format == PackedFormat::kIntset   ? unpack_intset(in)
                  : format == PackedFormat::kZipmap ? unpack_zipmap(in)
                                                    : unpack_sequence(in, format == PackedFormat::kZiplist);
  require(in.remaining() == 0, "bytes follow the end of a packed container");
  return elements;
}

void ListpackBuilder::add(std::string_view bytes) {
  const size_t start = body_.size();
  if (bytes.size() < 64) {
    append_little_endian(body_, 0x80 | bytes.size(), 1);
  } else if (bytes.size() < 4096) {
    append_little_endian(body_, __builtin_bswap16(static_cast<uint16_t>(0xE000 | bytes.size())), 2);
  } else {
    append_little_endian(body_, bytes.size() << 8 | 0xF0, 5);
  }
  body_ += bytes;
  close_element(start);
}

void ListpackBuilder::add(int64_t number) {
  const size_t start = body_.size();
  const auto bits = static_cast<uint64_t>(number);
  if (bits >= 128) {
    const size_t bytes = number == sign_extend(bits, 16) ? 2 : number == sign_extend(bits, 32) ? 4 : 8;
    append_little_endian(body_, bytes == 8 ? 0xF4 : 0xEF + bytes, 1);
    append_little_endian(body_, bits, bytes);
  } else {
    append_little_endian(body_, bits, 1);
  }
  close_element(start);
}

void ListpackBuilder::close_element(size_t start) {
  const size_t size = body_.size() - start;
  const size_t bytes = back_length_size(size);
  for (size_t i = 1; i <= bytes; ++i) {
    append_little_endian(body_, (size >> (7 * (bytes - i)) & 0x7F) | (i > 1 ? 0x80 : 0), 1);
  }
  ++count_;
}

std::string ListpackBuilder::finish() const {
  constexpr size_t kFraming = 7;
  std::string out;
  out.reserve(body_.size() + kFraming);
  append_little_endian(out, body_.size() + kFraming, 4);
  append_little_endian(out, std::min<size_t>(count_, kUnknownCount), 2);
  out += body_;
  append_little_endian(out, kPackedEnd, 1);
  return out;
}

}  // namespace perigee::rdb
