#include "base/text.h"

#include <charconv>

namespace perigee {
namespace {

constexpr std::string_view kEscapeLetters = "nrtba";
constexpr std::string_view kEscapedBytes = "\n\r\t\b\a";

bool is_word_gap(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

// Consumes the escape that follows a backslash inside double quotes.
char take_escape(std::string_view& rest) {
  unsigned byte = 0;
  if (rest.size() >= 3 && rest[0] == 'x' &&
      std::from_chars(&rest[1], rest.data() + 3, byte, 16).ptr == rest.data() + 3) {
    rest.remove_prefix(3);
    return static_cast<char>(byte);
  }
  const char letter = rest.front();
  rest.remove_prefix(1);
  const size_t known = kEscapeLetters.find(letter);
  return known == std::string_view::npos ? letter : kEscapedBytes[known];
}

// Consumes up to and including the closing quote, which must end the word.
bool take_quoted(std::string_view& rest, char closing, std::string& word) {
  while (!rest.empty()) {
    char c = rest.front();
    rest.remove_prefix(1);
    if (c == closing) return rest.empty() || is_word_gap(rest.front());
    if (c == '\\' && !rest.empty() && (closing == '"' || rest.front() == '\'')) c = take_escape(rest);
    word += c;
  }
  return false;
}

}  // namespace

std::string to_lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = to_lower(c);
  return result;
}

std::string to_upper(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'a' && c <= 'z') c = static_cast<char>(c - ('a' - 'A'));
  }
  return result;
}

std::string join_parts(std::initializer_list<std::string_view> parts) {
  std::string result;
  for (const auto part : parts) result += part;
  return result;
}

std::string to_hex(std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string result;
  result.reserve(bytes.size() * 2);
  for (const unsigned char byte : bytes) {
    result += kDigits[byte >> 4];
    result += kDigits[byte & 15];
  }
  return result;
}

std::string quote(std::string_view bytes) {
  std::string result = "\"";
  for (const char c : bytes) {
    if (c == '"' || c == '\\') {
      result += {'\\', c};
    } else if (c >= ' ' && c <= '~') {
      result += c;
    } else if (const size_t known = kEscapedBytes.find(c); known != std::string_view::npos) {
      result += {'\\', kEscapeLetters[known]};
    } else {
      result += "\\x" + to_hex({&c, 1});
    }
  }
  return result + '"';
}

std::optional<std::vector<std::string>> split_words(std::string_view line) {
  std::vector<std::string> words;
  while (true) {
    while (!line.empty() && is_word_gap(line.front())) line.remove_prefix(1);
    if (line.empty()) return words;
    std::string& word = words.emplace_back();
    while (!line.empty() && !is_word_gap(line.front())) {
      const char c = line.front();
      line.remove_prefix(1);
      if (c != '"' && c != '\'') {
        word += c;
      } else if (!take_quoted(line, c, word)) {
        return std::nullopt;
      }
    }
  }
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (size_t end = 0; (end = text.find(separator)) != std::string_view::npos; text.remove_prefix(end + 1)) {
    pieces.push_back(text.substr(0, end));
  }
  pieces.push_back(text);
  return pieces;
}

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view kMark = "\xEF\xBB\xBF";
  return text.starts_with(kMark) ? text.substr(kMark.size()) : text;
}

}  // namespace perigee
