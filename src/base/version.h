#pragma once

#include <string_view>

namespace perigee {

std::string_view perigee_version();

// The Redis whose commands Perigee has. Client libraries parse this, so it is plain digits.
inline constexpr std::string_view kRedisVersion = "7.4.0";

}  // namespace perigee
