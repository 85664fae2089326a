#include "persist/file/whole_file.h"

#include <system_error>

namespace perigee {
namespace {

// One name is enough, since one server has the folder; and the next attempt reclaims what a crash left.
std::string replacement_path(const std::string& folder, const std::string& name) {
  return path_in(folder, "temp-" + name + ".part");
}

}  // namespace

std::string read_whole_file(FileSystem& files, const std::string& path) {
  const auto file = files.open(path, FileSystem::Mode::kRead);
  std::string bytes(file->size(), '\0');
  file->read(0, bytes);
  return bytes;
}

void replace_file(FileSystem& files, const std::string& folder, const std::string& name,
                  FunctionRef<void(ByteSink&)> fill, FunctionRef<void()> before_rename) {
  const std::string temporary = replacement_path(folder, name);
  try {
    const auto file = files.open(temporary, FileSystem::Mode::kStream);
    fill(*file);
    file->sync();
    before_rename();
    files.rename(temporary, path_in(folder, name));
  } catch (...) {
    discard_replacement(files, folder, name);
    throw;
  }
  files.sync_folder(folder);
}

void replace_file(FileSystem& files, const std::string& folder, const std::string& name,
                  FunctionRef<void(ByteSink&)> fill) {
  replace_file(files, folder, name, fill, [] {});
}

void discard_replacement(FileSystem& files, const std::string& folder, const std::string& name) {
  try {
    files.remove(replacement_path(folder, name));
  } catch (const std::system_error&) {
    // It only takes up room, and the failure that matters has been reported.
  }
}

}  // namespace perigee
