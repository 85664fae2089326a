#pragma once

#include "engine/context.h"

namespace perigee {

// A position in bits, given as a multiple of `unit`. It must lie within the longest string.
uint64_t parse_bit_offset(const Context& ctx, std::string_view text, int64_t unit = 1);

void add_bitfield_commands(CommandTable& table);

}  // namespace perigee
