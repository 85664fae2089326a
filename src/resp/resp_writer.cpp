#include "resp/resp_writer.h"

#include "base/errors.h"
#include "resp/encode.h"

namespace perigee {

void RespWriter::allow_growth(size_t count, size_t limit) {
  if (buffer_.size() + count > limit) fail("ERR reply is larger than reply-size-limit");
  if (buffer_.size() + count <= ceiling_) return;
  has_overflowed_ = true;
  buffer_.clear();
}

inline char* RespWriter::prepare(size_t count) {
  if (buffer_.room() < count) [[unlikely]]
    allow_growth(count, limit_);
  return buffer_.prepare(count);
}

void RespWriter::raw(std::string_view bytes) { buffer_.commit(copy_bytes(prepare(bytes.size()), bytes)); }

void RespWriter::line(char type, std::string_view text) {
  if (buffer_.room() < text.size() + 3) [[unlikely]]
    allow_growth(text.size() + 3, kUnlimited);
  char* out = buffer_.prepare(text.size() + 3);
  *out++ = type;
  for (const char c : text) *out++ = c == '\r' || c == '\n' ? ' ' : c;
  buffer_.commit(resp::put_line_end(out));
}

void RespWriter::status(std::string_view text) { line('+', text); }

void RespWriter::error(std::string_view text) { line('-', text); }

void RespWriter::integer(int64_t value) { buffer_.commit(resp::put_header(prepare(resp::kLongestHeader), ':', value)); }

void RespWriter::bulk(std::string_view bytes) {
  buffer_.commit(resp::put_bulk(prepare(bytes.size() + resp::kBulkOverhead), bytes));
}

void RespWriter::null() { raw(resp3() ? "_\r\n" : "$-1\r\n"); }

void RespWriter::null_array() { raw(resp3() ? "_\r\n" : "*-1\r\n"); }

void RespWriter::boolean(bool value) { resp3() ? raw(value ? "#t\r\n" : "#f\r\n") : integer(value ? 1 : 0); }

void RespWriter::real(double value) { resp3() ? line(',', double_text(value)) : bulk(double_text(value)); }

void RespWriter::big_number(std::string_view digits) { resp3() ? line('(', digits) : bulk(digits); }

void RespWriter::verbatim(std::string_view format, std::string_view text) {
  if (!resp3()) return bulk(text);
  char prefix[] = "   :";
  format.copy(prefix, 3);
  char* out =
      resp::put_header(prepare(text.size() + 4 + resp::kBulkOverhead), '=', static_cast<int64_t>(text.size() + 4));
  buffer_.commit(resp::put_line_end(copy_bytes(copy_bytes(out, prefix), text)));
}

inline char* RespWriter::put_aggregate(char* out, Aggregate kind, size_t count) const {
  constexpr std::string_view kTypes = "*%~>";
  if (resp3()) return resp::put_header(out, kTypes[static_cast<size_t>(kind)], static_cast<int64_t>(count));
  return resp::put_header(out, '*', static_cast<int64_t>(kind == Aggregate::kMap ? count * 2 : count));
}

void RespWriter::aggregate(Aggregate kind, size_t count) {
  buffer_.commit(put_aggregate(prepare(resp::kLongestHeader), kind, count));
}

void RespWriter::close(Mark opened, Aggregate kind, size_t count) {
  if (has_overflowed_) return;
  char header[resp::kLongestHeader + 1];
  buffer_.insert(opened, {header, put_aggregate(header, kind, count)});
}

}  // namespace perigee
