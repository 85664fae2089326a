#include "engine/info.h"

#include <fmt/core.h>

#include "base/text.h"

namespace perigee {

void InfoWriter::field(std::string_view name, std::string_view value) {
  for (const char c : concat(name, ":", value)) out_ += c == '\r' || c == '\n' ? ' ' : c;
  out_ += "\r\n";
}

void InfoWriter::field(std::string_view name, double value) { field(name, fmt::format("{:.2f}", value)); }

}  // namespace perigee
