#pragma once

#include <string>
#include <string_view>
#include <vector>

// The tests' own data. Paths are relative to tests/, and a missing file or an empty folder is an exception.
namespace perigee::test {

std::string read_data_file(std::string_view path);

// In order of name.
std::vector<std::string> list_data_files(std::string_view folder);

}  // namespace perigee::test
