#pragma once

#include <cstdint>
#include <string_view>

namespace perigee {

// Redis's checksum: the Jones polynomial, reflected, with no inversion. Pass an earlier result to go on from it.
uint64_t crc64(std::string_view bytes, uint64_t crc = 0);

}  // namespace perigee
