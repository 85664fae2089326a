#pragma once

#include <charconv>
#include <cstdint>
#include <string_view>

#include "base/buffer.h"
#include "resp/argv.h"

// RESP's framing, shared by replies and by the commands that go to the log and to replicas.
namespace perigee::resp {

// A type byte, a 64-bit number with its sign, and CRLF.
inline constexpr size_t kLongestHeader = 23;
inline constexpr size_t kBulkOverhead = kLongestHeader + 2;

inline char* put_line_end(char* out) { return copy_bytes(out, "\r\n"); }

inline char* put_header(char* out, char type, int64_t number) {
  *out++ = type;
  if (number >= 0 && number < 10) {
    *out++ = static_cast<char>('0' + number);
  } else if (number >= 10 && number < 100) {
    *out++ = static_cast<char>('0' + number / 10);
    *out++ = static_cast<char>('0' + number % 10);
  } else {
    out = std::to_chars(out, out + kLongestHeader, number).ptr;
  }
  return put_line_end(out);
}

inline char* put_bulk(char* out, std::string_view bytes) {
  return put_line_end(copy_bytes(put_header(out, '$', static_cast<int64_t>(bytes.size())), bytes));
}

inline void append_command(Buffer& out, Argv argv) {
  out.commit(put_header(out.prepare(kLongestHeader), '*', static_cast<int64_t>(argv.size())));
  for (const auto argument : argv) out.commit(put_bulk(out.prepare(argument.size() + kBulkOverhead), argument));
}

}  // namespace perigee::resp
