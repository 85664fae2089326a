#pragma once

#include <concepts>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/numbers.h"

namespace perigee {

// Case is ASCII's throughout: the locale never changes what a command means.
constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + ('a' - 'A')) : c; }
std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);

constexpr bool equals_ignoring_case(std::string_view a, std::string_view b) {
  if (a.size() != b.size()) return false;
  for (size_t i = 0; i < a.size(); ++i) {
    if (to_lower(a[i]) != to_lower(b[i])) return false;
  }
  return true;
}

std::string join_parts(std::initializer_list<std::string_view> parts);

namespace detail {
inline std::string_view as_text(std::string_view text) { return text; }
inline NumberText as_text(std::integral auto number) { return integer_text(number); }
}  // namespace detail

// Strings and integers, end to end.
template <typename... Parts>
std::string concat(const Parts&... parts) {
  return join_parts({std::string_view(detail::as_text(parts))...});
}

// Lower-case hexadecimal, two digits a byte.
std::string to_hex(std::string_view bytes);

// In double quotes, with every byte outside printable ASCII escaped. split_words() reads it back.
std::string quote(std::string_view bytes);

// Splits an inline command or a configuration line at white space, honouring quotes and escapes.
// Nothing if a quote is left open or is not followed by a space.
std::optional<std::vector<std::string>> split_words(std::string_view line);

// The pieces between separators, empty ones included.
std::vector<std::string_view> split(std::string_view text, char separator);

std::string_view without_byte_order_mark(std::string_view text);

}  // namespace perigee
