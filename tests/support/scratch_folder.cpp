#include "support/scratch_folder.h"

#include <cstdlib>
#include <filesystem>
#include <system_error>

namespace perigee::test {

ScratchFolder::ScratchFolder() : path_(std::filesystem::temp_directory_path() / "perigee-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) throw std::system_error(errno, std::generic_category(), path_);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace perigee::test
