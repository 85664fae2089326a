#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/numbers.h"

namespace perigee {

enum class Aggregate : uint8_t { kArray, kMap, kSet, kPush };

// Where a handler sends its reply: a client's output, or Lua's stack. Handlers speak RESP3's types, and a RESP2 sink
// writes the nearest thing. A sink copies what it is given before it returns.
//
// A sink enforces its limits by throwing from any of these calls, except that a client's sink throws only during a
// read: a write's changes could not be taken back.
class Reply {
 public:
  // A position in the reply, with a meaning that only its sink knows.
  using Mark = size_t;

  virtual ~Reply() = default;

  bool resp3() const { return resp3_; }
  void set_resp3(bool resp3) { resp3_ = resp3; }

  // CR and LF in these two become spaces. An error begins with its code: "ERR ...".
  virtual void status(std::string_view text) = 0;
  virtual void error(std::string_view text) = 0;
  virtual void integer(int64_t value) = 0;
  virtual void bulk(std::string_view bytes) = 0;
  virtual void null() = 0;
  virtual void null_array() = 0;
  virtual void boolean(bool value) = 0;
  virtual void real(double value) = 0;
  virtual void big_number(std::string_view digits) = 0;
  virtual void verbatim(std::string_view format, std::string_view text) = 0;

  // The next `count` replies are its elements; twice as many for a map.
  virtual void aggregate(Aggregate kind, size_t count) = 0;

  // An aggregate whose count is known only after its elements have been written.
  virtual Mark open(Aggregate kind) = 0;
  virtual void close(Mark opened, Aggregate kind, size_t count) = 0;

  // Drops what was written since mark(). The executor does this when a handler throws.
  virtual Mark mark() = 0;
  virtual void rewind(Mark mark) = 0;

  void ok() { status("OK"); }
  void array(size_t count) { aggregate(Aggregate::kArray, count); }
  void map(size_t pairs) { aggregate(Aggregate::kMap, pairs); }
  void set(size_t count) { aggregate(Aggregate::kSet, count); }
  void push(size_t count) { aggregate(Aggregate::kPush, count); }
  void text(std::string_view lines) { verbatim("txt", lines); }
  void bulk_integer(int64_t value) { bulk(integer_text(value)); }
  void bulk_or_null(std::optional<std::string_view> bytes) { bytes ? bulk(*bytes) : null(); }

  template <typename Strings>
  void bulks(const Strings& strings, Aggregate kind = Aggregate::kArray) {
    aggregate(kind, std::size(strings));
    for (const auto& string : strings) bulk(string);
  }

  // One pair of a map.
  void field(std::string_view name, std::string_view value) {
    bulk(name);
    bulk(value);
  }
  void field(std::string_view name, int64_t value) {
    bulk(name);
    integer(value);
  }

 private:
  bool resp3_ = false;
};

}  // namespace perigee
