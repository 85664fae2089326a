#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace perigee {

// The reply to a command.
struct Response {
  enum class Type { kNull, kStatus, kError, kInteger, kString, kBoolean, kDouble, kArray, kMap, kSet, kPush };

  Type type = Type::kNull;
  // Of a status, an error or a string; also the digits of a double or of a big number, which is a string.
  std::string text;
  // Of an integer; 0 or 1 for a boolean.
  int64_t integer = 0;
  // A map's keys and values alternate.
  std::vector<Response> elements;

  bool is_null() const { return type == Type::kNull; }
  bool is_error() const { return type == Type::kError; }

  // On one line, for messages and assertions: OK, -ERR text, 7, "text", nil, true, ,1.5, [1, "a"], {"key": 2}.
  std::string to_string() const;
};

}  // namespace perigee
