#pragma once

#include <optional>
#include <string>
#include <vector>

#include "persist/data_folder.h"

namespace perigee {

// The files of a log, in order.
struct LogPaths {
  static LogPaths of(const Manifest& manifest, const DataFolder& folder);

  std::vector<std::string> paths;
  // A base is written whole, so its end is never cut off by a crash.
  bool first_is_base = false;
};

struct LogCut {
  std::string path;
  uint64_t whole_bytes;
  uint64_t size;
};

// Applies a log to an empty store, and changes no file. Returns where its last unit was cut off, if it was. Throws,
// with the file and the offset, at damage of any other kind, or at a command that fails.
std::optional<LogCut> replay_log(Engine& engine, const DataFolder& folder, const LogPaths& log);

}  // namespace perigee
