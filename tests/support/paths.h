#pragma once

#include <string>
#include <string_view>

namespace perigee::test {

// The absolute path of a file or folder under tests/.
std::string tests_path(std::string_view relative);

}  // namespace perigee::test
