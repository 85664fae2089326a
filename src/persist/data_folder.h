#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/function_ref.h"
#include "engine/engine.h"
#include "persist/file/file_system.h"
#include "persist/log/manifest.h"
#include "persist/persistence_settings.h"

namespace perigee {

// The files in `dir`: their names, who may change them, and whether they are the ones that this server knows. Failures
// throw, with a message for the operator.
class DataFolder {
 public:
  // The AUX field that tells one of our snapshots from every other.
  static constexpr std::string_view kIdField = "perigee-id";

  DataFolder(Engine& engine, const PersistenceSettings& settings);

  FileSystem& files() const { return *files_; }
  void use_files(std::unique_ptr<FileSystem> files) { files_ = std::move(files); }
  // For messages.
  std::string absolute(const std::string& path) const;

  // Before anything is written: takes the lock, and keeps it. Refused in test mode.
  void claim();
  bool is_claimed_by_another();
  // For a server that starts without the lock: claim() will refuse if the log has got beyond this.
  void expect_log_at(const LogMark& mark) { expected_log_ = mark; }

  // Renames a file that is in the way, and logs where it went.
  void set_aside(const std::string& name, std::string_view why);

  // Nothing if there is no snapshot. One that another server wrote is told by its size and checksum.
  std::optional<std::string> snapshot_id() const;
  static bool is_foreign(std::string_view id);
  std::string new_snapshot_id();
  // Whether this server wrote that snapshot, or has taken in its data.
  bool knows(std::string_view id) const;
  void remember(std::string id) { remembered_id_ = std::move(id); }
  // Replaces the snapshot. Given a link, the manifest names at every moment the file that is there.
  void publish_snapshot(const std::optional<SnapshotLink>& link, FunctionRef<void(ByteSink&)> fill) const;

  // One with no files if there is none. The child of a background save changes it, so it is never cached.
  Manifest read_manifest() const;
  void write_manifest(const Manifest& manifest) const;
  std::string log_path(const std::string& name) const;
  LogMark mark_of(const Manifest& manifest) const;
  uint64_t size_of(const std::string& path) const;

  LogFile next_base(const Manifest& manifest) const;
  LogFile next_increment(const Manifest& manifest) const;
  // The files in the log's folder that are named like a base or an increment.
  std::vector<std::string> log_file_names() const;
  bool has_manifest() const { return files_->exists(log_path(manifest_name())); }
  void make_log_folder() const;
  // Deletes the log files that come before the manifest's. The disk space is freed in the background.
  void remove_superseded(const Manifest& manifest) const;

 private:
  std::string manifest_name() const { return settings_.log_name + ".manifest"; }

  Engine& engine_;
  const PersistenceSettings& settings_;
  std::unique_ptr<FileSystem> files_;
  std::optional<LogMark> expected_log_;
  std::string remembered_id_;
  uint64_t snapshots_named_ = 0;
};

}  // namespace perigee
