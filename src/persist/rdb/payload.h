#pragma once

// What DUMP and FUNCTION DUMP give: a body, then a version and a checksum.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/buffer.h"
#include "persist/rdb/format.h"
#include "store/entry.h"

namespace perigee::rdb {

struct Payload {
  // Nothing if the version is unknown or the checksum is wrong.
  static std::optional<Payload> verify(std::string_view bytes);

  // These two throw FormatError.
  OwnedEntry to_entry(std::string_view key, Expiry expiry, Random& random) const;
  std::vector<std::string> to_libraries() const;

  std::string_view body;
  Version version;
};

Buffer dump_entry(const Entry& entry, bool compresses);
Buffer dump_libraries(std::span<const std::string_view> sources, bool compresses);

}  // namespace perigee::rdb
