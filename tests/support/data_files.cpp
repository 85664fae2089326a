#include "support/data_files.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <stdexcept>

#include "base/text.h"
#include "support/paths.h"

namespace perigee::test {

std::string read_data_file(std::string_view path) {
  std::ifstream file(tests_path(path), std::ios::binary);
  if (!file) throw std::runtime_error(concat("cannot read ", path));
  return {std::istreambuf_iterator<char>(file), {}};
}

std::vector<std::string> list_data_files(std::string_view folder) {
  std::vector<std::string> paths;
  for (const auto& entry : std::filesystem::directory_iterator(tests_path(folder))) {
    paths.push_back(concat(folder, "/", entry.path().filename().string()));
  }
  if (paths.empty()) throw std::runtime_error(concat("no files in ", folder));
  std::sort(paths.begin(), paths.end());
  return paths;
}

}  // namespace perigee::test
