#pragma once

#include <string>
#include <string_view>

namespace perigee {

std::string sha1_hex(std::string_view bytes);
std::string sha256_hex(std::string_view bytes);

// Takes the same time wherever the two differ.
bool equals_in_constant_time(std::string_view a, std::string_view b);

// From the kernel's generator.
std::string secure_random_bytes(size_t count);

}  // namespace perigee
