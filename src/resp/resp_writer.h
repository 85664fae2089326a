#pragma once

#include <algorithm>
#include <cstdint>

#include "base/buffer.h"
#include "resp/reply.h"

namespace perigee {

// The sink that writes RESP2 or RESP3.
class RespWriter final : public Reply {
 public:
  static constexpr size_t kUnlimited = SIZE_MAX;

  Buffer& buffer() { return buffer_; }
  const Buffer& buffer() const { return buffer_; }

  // A write that needs more memory, and would take the buffer past `bytes`, throws a CommandError instead.
  // Error replies are exempt.
  size_t limit() const { return limit_; }
  void set_limit(size_t bytes) { limit_ = bytes; }

  // A command that changes data must run to its end, so the limit is off for it. If the buffer would grow past this
  // instead, what it holds is lost, and its owner must close the connection.
  void set_ceiling(size_t bytes) { ceiling_ = bytes; }
  bool has_overflowed() const { return has_overflowed_; }

  void status(std::string_view text) override;
  void error(std::string_view text) override;
  void integer(int64_t value) override;
  void bulk(std::string_view bytes) override;
  void null() override;
  void null_array() override;
  void boolean(bool value) override;
  void real(double value) override;
  void big_number(std::string_view digits) override;
  void verbatim(std::string_view format, std::string_view text) override;
  void aggregate(Aggregate kind, size_t count) override;
  Mark open(Aggregate /*kind*/) override { return mark(); }
  void close(Mark opened, Aggregate kind, size_t count) override;
  Mark mark() override { return buffer_.size(); }
  void rewind(Mark mark) override { buffer_.truncate(std::min(mark, buffer_.size())); }

 private:
  char* prepare(size_t count);
  void allow_growth(size_t count, size_t limit);
  void raw(std::string_view bytes);
  void line(char type, std::string_view text);
  char* put_aggregate(char* out, Aggregate kind, size_t count) const;

  Buffer buffer_;
  size_t limit_ = kUnlimited;
  size_t ceiling_ = kUnlimited;
  bool has_overflowed_ = false;
};

}  // namespace perigee
