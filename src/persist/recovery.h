#pragma once

#include "persist/data_folder.h"
#include "persist/rdb/snapshot.h"

namespace perigee {

// What start-up found in the data folder.
struct Recovered {
  // The log to go on with. Nothing if the data has yet to be put into one.
  std::optional<Manifest> log;
  bool is_from_single_file_log = false;
  AuxFields aux;  // of the snapshot, if that is what was loaded
  size_t keys = 0;
  size_t expired_keys = 0;
};

// Decides between the snapshot and the log, and loads it. Where it cannot tell which is meant, or the data is damaged,
// it throws, and has changed no file. docs/persistence.md has the rules.
Recovered recover(Engine& engine, const PersistenceSettings& settings, DataFolder& folder);

// Replaces the data with the snapshot file's.
Recovered load_snapshot_file(Engine& engine, const PersistenceSettings& settings, DataFolder& folder,
                             ExpiredKeys expired);

}  // namespace perigee
