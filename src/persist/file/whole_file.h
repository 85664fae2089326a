#pragma once

#include <string>

#include "base/function_ref.h"
#include "persist/file/file_system.h"

namespace perigee {

std::string read_whole_file(FileSystem& files, const std::string& path);

// Fills a temporary file, syncs it, calls `before_rename` and renames it: after a failure or a crash, `name` is the old
// file or the new one, whole.
void replace_file(FileSystem& files, const std::string& folder, const std::string& name,
                  FunctionRef<void(ByteSink&)> fill, FunctionRef<void()> before_rename);
void replace_file(FileSystem& files, const std::string& folder, const std::string& name,
                  FunctionRef<void(ByteSink&)> fill);

// Removes what an interrupted replace_file() left. It does not throw.
void discard_replacement(FileSystem& files, const std::string& folder, const std::string& name);

inline std::string path_in(const std::string& folder, const std::string& name) {
  return folder == "." ? name : folder + "/" + name;
}

}  // namespace perigee
