#pragma once

// The value of one key, as snapshots and DUMP hold it.

#include "base/random.h"
#include "persist/rdb/decoder.h"
#include "persist/rdb/encoder.h"
#include "store/entry.h"

namespace perigee::rdb {

// The plainest type that holds this value, which the most servers can load.
Type type_for(const Entry& entry);
void write_value(Encoder& out, const Entry& entry);

void write_libraries(Encoder& out, std::span<const std::string_view> sources);

struct ValueHeader {
  Type type;
  Version version;
  std::string_view key;  // not a view into the decoder
  Expiry expiry;
};

// Reads any encoding. It refuses duplicates, empty collections, and scores that are not numbers.
OwnedEntry read_value(Decoder& in, const ValueHeader& header, Random& random);

}  // namespace perigee::rdb
