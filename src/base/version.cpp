#include "base/version.h"

namespace perigee {

std::string_view perigee_version() { return PERIGEE_VERSION; }

}  // namespace perigee
