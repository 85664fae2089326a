#pragma once

#include <optional>
#include <string_view>

#include "perigee/response.h"

namespace perigee {

// Takes one RESP2 or RESP3 reply off the front of `input`. If it is not all there, returns nothing and takes nothing.
// Throws std::runtime_error on bytes that are not RESP.
std::optional<Response> take_response(std::string_view& input);

}  // namespace perigee
