#include "support/paths.h"

#include "base/text.h"

namespace perigee::test {

std::string tests_path(std::string_view relative) { return concat(PERIGEE_TESTS_DIR, "/", relative); }

}  // namespace perigee::test
