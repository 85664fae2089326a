#include "base/errors.h"

namespace perigee {

void throw_command_error(std::initializer_list<std::string_view> parts) {
  std::string text;
  for (const auto part : parts) text += part.substr(0, part.find('\0'));
  throw CommandError(std::move(text));
}

}  // namespace perigee
