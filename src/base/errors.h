#pragma once

#include <exception>
#include <string>
#include <string_view>
#include <utility>

#include "base/text.h"

namespace perigee {

// A user's mistake. The text is the error reply, code first. A handler throws it before it changes anything, and the
// executor alone catches it. A throw costs microseconds, so an expected outcome is replied instead.
class CommandError : public std::exception {
 public:
  explicit CommandError(std::string text) : text_(std::move(text)) {}
  const char* what() const noexcept override { return text_.c_str(); }
  std::string_view text() const { return text_; }

 private:
  std::string text_;
};

[[noreturn]] void throw_command_error(std::initializer_list<std::string_view> parts);

// Throws a CommandError made of strings and integers. Each ends at its first NUL, as an echoed argument does in Redis.
template <typename... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(const Parts&... parts) {
  throw_command_error({std::string_view(detail::as_text(parts))...});
}

// The errors that several families of commands share.
namespace errors {
inline constexpr std::string_view kSyntax = "ERR syntax error";
inline constexpr std::string_view kWrongType = "WRONGTYPE Operation against a key holding the wrong kind of value";
inline constexpr std::string_view kNotInteger = "ERR value is not an integer or out of range";
inline constexpr std::string_view kNotFloat = "ERR value is not a valid float";
inline constexpr std::string_view kNotPositive = "ERR value is out of range, must be positive";
inline constexpr std::string_view kOutOfRange = "ERR value is out of range";
inline constexpr std::string_view kOverflow = "ERR increment or decrement would overflow";
inline constexpr std::string_view kNotFinite = "ERR increment would produce NaN or Infinity";
inline constexpr std::string_view kNoSuchKey = "ERR no such key";
inline constexpr std::string_view kNoSuchDatabase = "ERR DB index is out of range";
inline constexpr std::string_view kStringTooLong = "ERR string exceeds maximum allowed size (proto-max-bulk-len)";
inline constexpr std::string_view kOutOfMemory = "OOM command not allowed when used memory > 'maxmemory'.";
inline constexpr std::string_view kReadOnlyReplica = "READONLY You can't write against a read only replica.";
inline constexpr std::string_view kNoAuth = "NOAUTH Authentication required.";

inline std::string wrong_arity(std::string_view command) {
  return concat("ERR wrong number of arguments for '", command, "' command");
}
}  // namespace errors

}  // namespace perigee
