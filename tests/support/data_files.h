#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace perigee::test {

// The paths of the files in a folder under tests/, sorted.
std::vector<std::string> data_files(std::string_view folder);

std::string read_whole_file(const std::string& path);

}  // namespace perigee::test
