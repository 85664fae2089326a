#include "engine/statistics.h"

namespace perigee {

void ServerStats::count_error(std::string_view text) {
  // Scripts choose their own codes, so both the length and the number of them are bounded.
  constexpr size_t kLongestCode = 32;
  constexpr size_t kMostCodes = 128;
  ++error_replies;
  const size_t space = text.substr(0, kLongestCode).find(' ');
  const std::string_view code = space != std::string_view::npos ? text.substr(0, space) : "ERR";
  if (const auto known = errors_by_code.find(code); known != errors_by_code.end()) {
    ++known->second;
  } else if (errors_by_code.size() < kMostCodes) {
    errors_by_code.emplace(code, 1);
  }
}

}  // namespace perigee
