#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace perigee {

class Settings;

enum class SyncPolicy : uint8_t { kEverySecond, kAlways, kNever };
enum class DebugAccess : uint8_t { kNobody, kEverybody, kLocal };

// Save when this long has passed since the last snapshot, and this much has changed.
struct SaveRule {
  int64_t seconds;
  int64_t changes;
};

struct PersistenceSettings {
  std::vector<SaveRule> save_rules{{3600, 1}, {300, 100}, {60, 10000}};
  std::string snapshot_name = "dump.rdb";
  bool compress = true;
  bool failed_save_stops_writes = true;

  bool log_enabled = true;
  std::string log_folder = "appendonlydir";
  std::string log_name = "appendonly.aof";
  SyncPolicy sync_policy = SyncPolicy::kEverySecond;
  bool child_defers_sync = false;
  bool loads_cut_log = true;
  int64_t rewrite_growth_percent = 100;
  int64_t rewrite_least_bytes = int64_t{64} << 20;

  DebugAccess debug_access = DebugAccess::kNobody;

  bool keeps_data() const { return log_enabled || !save_rules.empty(); }
};

// `apply` is called after CONFIG SET has changed whether anything is saved, or how a failure is treated.
void add_persistence_settings(Settings& table, PersistenceSettings& values, const std::function<void()>& apply);

}  // namespace perigee
