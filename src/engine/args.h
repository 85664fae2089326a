#pragma once

#include <cstdint>
#include <string_view>

#include "base/errors.h"
#include "base/numbers.h"
#include "base/text.h"
#include "resp/argv.h"

namespace perigee {

inline int64_t to_integer(std::string_view text, std::string_view error = errors::kNotInteger) {
  const auto value = parse_integer(text);
  if (!value) fail(error);
  return *value;
}

inline double to_double(std::string_view text, std::string_view error = errors::kNotFloat) {
  const auto value = parse_double(text);
  if (!value) fail(error);
  return *value;
}

// A cursor over the arguments that follow a command's name. Reading past the end is a syntax error.
class Args {
 public:
  explicit Args(Argv arguments) : rest_(arguments) {}

  bool done() const { return rest_.empty(); }
  size_t remaining() const { return rest_.size(); }
  Argv rest() const { return rest_; }

  std::string_view peek() const {
    if (done()) fail(errors::kSyntax);
    return rest_.front();
  }
  std::string_view next() {
    const std::string_view argument = peek();
    rest_ = rest_.subspan(1);
    return argument;
  }
  Argv take(size_t count) {
    if (count > remaining()) fail(errors::kSyntax);
    const Argv taken = rest_.first(count);
    rest_ = rest_.subspan(count);
    return taken;
  }

  // Consumes the next argument if it is this keyword, in any case.
  bool accept(std::string_view keyword) {
    if (done() || !equals_ignoring_case(rest_.front(), keyword)) return false;
    rest_ = rest_.subspan(1);
    return true;
  }
  void expect_done() const {
    if (!done()) fail(errors::kSyntax);
  }

  int64_t next_integer(std::string_view error = errors::kNotInteger) { return to_integer(next(), error); }
  double next_double(std::string_view error = errors::kNotFloat) { return to_double(next(), error); }

  // `error` is for any fault. Without it, the errors are Redis's general ones.
  int64_t next_integer_in(int64_t least, int64_t most, std::string_view error = {});
  int64_t next_non_negative(std::string_view error = errors::kNotPositive) {
    return next_integer_in(0, INT64_MAX, error);
  }

 private:
  Argv rest_;
};

}  // namespace perigee
