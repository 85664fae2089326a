#include "persist/persistence_settings.h"

#include <memory>

#include "base/text.h"
#include "engine/settings.h"

namespace perigee {
namespace {

std::vector<SaveRule> parse_save_rules(std::string_view text) {
  constexpr const char* kInvalid = "Invalid save parameters";
  std::vector<int64_t> numbers;
  for (const std::string_view word : split(text, ' ')) {
    if (word.empty() || word == "\"\"") continue;
    const auto number = parse_integer(word);
    if (!number || *number < (numbers.size() % 2 == 0 ? 1 : 0)) throw SettingError(kInvalid);
    numbers.push_back(*number);
  }
  if (numbers.size() % 2 != 0) throw SettingError(kInvalid);
  std::vector<SaveRule> rules;
  for (size_t i = 0; i < numbers.size(); i += 2) rules.push_back({numbers[i], numbers[i + 1]});
  return rules;
}

Binding bind_save_rules(std::vector<SaveRule>& rules) {
  const auto get = [&rules] {
    std::string text;
    for (const SaveRule& rule : rules) text += concat(text.empty() ? "" : " ", rule.seconds, " ", rule.changes);
    return text;
  };
  return {get, [&rules](std::string_view text) { rules = parse_save_rules(text); }, "seconds changes ..."};
}

Binding bind_file_name(std::string& variable, std::string_view setting) {
  const auto set = [&variable, setting](std::string_view name) {
    if (name.empty()) throw SettingError(concat(setting, " can't be empty"));
    if (name == "." || name == ".." || name.find_first_of(std::string_view("/\\\0", 3)) != std::string_view::npos) {
      throw SettingError(concat(setting, " can't be a path, just a filename"));
    }
    variable = name;
  };
  return {[&variable] { return variable; }, set, "name"};
}

// Remembers a choice that changes nothing, so that a stock redis.conf loads.
void add_inert_choice(Settings& table, std::string_view name, std::vector<std::string_view> choices,
                      std::string_view summary) {
  const auto chosen = std::make_shared<size_t>(0);
  table.add({name,
             bind_choice(
                 std::move(choices), [chosen] { return *chosen; }, [chosen](size_t i) { *chosen = i; }),
             summary, Setting::kNoEffect});
}

void add_inert_persistence_settings(Settings& table) {
  add_inert_choice(table, "rdbchecksum", {"yes", "no"}, "Snapshots always carry a checksum.");
  add_inert_choice(table, "rdb-del-sync-files", {"no", "yes"}, "Replication leaves no files behind.");
  add_inert_choice(table, "rdb-save-incremental-fsync", {"yes", "no"}, "Snapshots always reach the disk gradually.");
  add_inert_choice(table, "aof-rewrite-incremental-fsync", {"yes", "no"}, "Rewrites always reach the disk gradually.");
  add_inert_choice(table, "aof-use-rdb-preamble", {"yes", "no"}, "The log's base is always a snapshot.");
  add_inert_choice(table, "sanitize-dump-payload", {"no", "yes", "clients"}, "Everything loaded is checked in full.");
  add_inert_choice(table, "rdb-version-check", {"strict", "relaxed"}, "Only known snapshot versions are loaded.");
}

void add_log_settings(Settings& table, PersistenceSettings& values, const std::function<void()>& apply) {
  table.add({.name = "appendonly",
             .value = bind_flag(values.log_enabled),
             .summary = "Keep a log of every write. If this is not given, save \"\" turns it off.",
             .apply = apply});
  table.add({"appendfsync", bind_enum(values.sync_policy, {"everysec", "always", "no"}),
             "When the log is synced to the disk."});
  table.add({"appenddirname", bind_file_name(values.log_folder, "appenddirname"), "The log's folder, inside dir.",
             Setting::kFixed});
  table.add({"appendfilename", bind_file_name(values.log_name, "appendfilename"),
             "How the names of the log's files begin.", Setting::kFixed});
  table.add({"no-appendfsync-on-rewrite", bind_flag(values.child_defers_sync),
             "Under everysec, put off syncing the log during a background save or rewrite."});
  table.add({"aof-load-truncated", bind_flag(values.loads_cut_log), "Load and repair a log whose end is cut off."});
  table.add({"auto-aof-rewrite-percentage", bind_integer(values.rewrite_growth_percent, 0, INT32_MAX),
             "Rewrite the log when it has grown by this much. 0 for never."});
  table.add({"auto-aof-rewrite-min-size", bind_bytes(values.rewrite_least_bytes, 0),
             "A smaller log is not rewritten for its growth."});
}

}  // namespace

void add_persistence_settings(Settings& table, PersistenceSettings& values, const std::function<void()>& apply) {
  table.add({.name = "save",
             .value = bind_save_rules(values.save_rules),
             .summary = "Take a snapshot after so many seconds if so many changes were made. \"\" for never.",
             .flags = Setting::kAccumulates,
             .apply = apply});
  table.add({"dbfilename", bind_file_name(values.snapshot_name, "dbfilename"), "The snapshot's name, inside dir.",
             Setting::kFixed});
  table.add({"rdbcompression", bind_flag(values.compress), "Compress long strings in snapshots and DUMP."});
  table.add({.name = "stop-writes-on-bgsave-error",
             .value = bind_flag(values.failed_save_stops_writes),
             .summary = "Refuse writes while background saves are failing.",
             .apply = apply});
  table.add({"enable-debug-command", bind_enum(values.debug_access, {"no", "yes", "local"}), "Who may call DEBUG.",
             Setting::kFixed});
  add_log_settings(table, values, apply);
  add_inert_persistence_settings(table);
}

}  // namespace perigee
