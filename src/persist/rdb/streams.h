#pragma once

#include "persist/rdb/decoder.h"
#include "persist/rdb/encoder.h"
#include "types/stream.h"

namespace perigee::rdb {

// Bits of an entry's flags inside a listpack.
inline constexpr int64_t kEntryDeleted = 1;
inline constexpr int64_t kEntrySharesNames = 2;

// As Type::kStreamWithCounters.
void write_stream(Encoder& out, const Stream& stream);

// Each later type adds to the one before.
Stream read_stream(Decoder& in, Type type);

}  // namespace perigee::rdb
