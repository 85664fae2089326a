#include "persist/recovery.h"

#include <algorithm>

#include "engine/settings.h"
#include "persist/log/replay.h"

namespace perigee {
namespace {

class Recovery {
 public:
  Recovery(Engine& engine, const PersistenceSettings& settings, DataFolder& folder)
      : engine_(engine), settings_(settings), folder_(folder), snapshot_id_(folder.snapshot_id()) {}

  Recovered run() {
    if (settings_.keeps_data()) {
      folder_.claim();
    } else if (has_any_log() && folder_.is_claimed_by_another()) {
      engine_.log.warning(
          concat("The log in ", engine_.identity.directory, " is another server's, and is not loaded."));
      folder_.expect_log_at({});
      return from_snapshot();
    }
    survey_log();
    if (!settings_.keeps_data()) folder_.expect_log_at(mark_);
    return chooses_log() ? from_log() : from_snapshot();
  }

 private:
  bool has_any_log() const {
    return folder_.files().exists(settings_.log_folder) || folder_.files().exists(settings_.log_name);
  }

  void survey_log() {
    manifest_ = folder_.read_manifest();
    mark_ = folder_.mark_of(manifest_);
    // Before version 7, Redis kept its log as one file beside the snapshot.
    is_single_file_ = folder_.files().exists(settings_.log_name) && folder_.size_of(settings_.log_name) != 0;
    if (is_single_file_ && mark_.bytes != 0) {
      refuse(concat("there are two logs, ", log_place(), " and ", folder_.absolute(settings_.log_folder)),
             "Move away the one that you do not want.");
    }
    if (manifest_.is_ours || !manifest_.files().empty()) return;
    for (const std::string& name : folder_.log_file_names()) {
      if (folder_.size_of(folder_.log_path(name)) == 0) continue;
      refuse(concat(folder_.absolute(folder_.log_path(name)), " holds data, but no manifest lists it"),
             "Put the manifest back, or move the folder away to start without it.");
    }
  }

  bool chooses_log() {
    const auto link = snapshot_id_ && !is_single_file_ ? manifest_.link_to(*snapshot_id_) : std::nullopt;
    if (link && !link->is_ahead && settings_.log_enabled) return true;
    if (mark_.bytes == 0 && !is_single_file_) return manifest_.base && !snapshot_id_ && settings_.log_enabled;
    if (link && link->mark.includes(mark_)) return false;

    if (!settings_.log_enabled && (!snapshot_id_ || (link && !link->is_ahead))) {
      refuse(concat("the log is off, but ", log_place(), " holds the newest data"),
             concat("To use it, start with --appendonly yes. To ", snapshot_id_ ? "use the snapshot" : "start empty",
                    " instead, move ", log_place(), " away."));
    }
    if (!snapshot_id_) return true;
    // A folder just as Redis left it, with the setting under which Redis would load the log.
    if (settings_.log_enabled && engine_.settings().find("appendonly")->given && !manifest_.is_ours &&
        DataFolder::is_foreign(*snapshot_id_)) {
      passes_over_snapshot_ = true;
      return true;
    }
    const std::string snapshot = folder_.absolute(settings_.snapshot_name);
    refuse(concat("the snapshot ", snapshot, " and the log ", log_place(), " may hold different data"),
           concat("To use the snapshot, move ", log_place(), " away. To use the log, move ", snapshot, " away",
                  settings_.log_enabled ? "." : " and start with --appendonly yes."));
  }

  Recovered from_snapshot() {
    const ExpiredKeys expired = engine_.is_replica() ? ExpiredKeys::kKeep : ExpiredKeys::kDrop;
    if (snapshot_id_) return load_snapshot_file(engine_, settings_, folder_, expired);
    manifest_.links.clear();
    return {.log = manifest_};
  }

  Recovered from_log() {
    const int64_t start_ms = monotonic_ms();
    const LogPaths paths = is_single_file_ ? LogPaths{{settings_.log_name}} : LogPaths::of(manifest_, folder_);
    if (const auto cut = replay_log(engine_, folder_, paths)) repair(*cut);
    const size_t keys = engine_.store.key_count();
    engine_.log.notice(concat("Loaded ", keys, " keys from ", log_place(), " in ", monotonic_ms() - start_ms, " ms"));

    if (passes_over_snapshot_) {
      folder_.set_aside(settings_.snapshot_name, "was not loaded, because appendonly is on");
      snapshot_id_.reset();
    }
    if (is_single_file_) return {.is_from_single_file_log = true, .keys = keys};
    settle_links();
    folder_.remove_superseded(manifest_);
    return {.log = manifest_, .keys = keys};
  }

  void repair(const LogCut& cut) {
    const std::string fault = concat(folder_.absolute(cut.path), " is cut off after offset ", cut.whole_bytes);
    if (!settings_.loads_cut_log) refuse(fault, "To load it up to there, start with --aof-load-truncated yes.");
    const auto file = folder_.files().open(cut.path, FileSystem::Mode::kAppend);
    file->truncate(cut.whole_bytes);
    file->sync();
    engine_.log.warning(concat(fault, ". The ", cut.size - cut.whole_bytes, " bytes of its unfinished end are gone."));
  }

  // A log that has lost its end will grow past the snapshot's mark again, with other writes.
  void settle_links() {
    std::erase_if(manifest_.links, [this](const SnapshotLink& link) { return link.id != snapshot_id_; });
    for (SnapshotLink& link : manifest_.links) {
      if (link.mark != folder_.mark_of(manifest_)) link.mark = {};
      folder_.remember(link.id);
    }
  }

  std::string log_place() const {
    return folder_.absolute(is_single_file_ ? settings_.log_name : settings_.log_folder);
  }

  [[noreturn]] static void refuse(std::string_view fault, std::string_view ways_out) {
    throw std::runtime_error(concat(fault, ". ", ways_out));
  }

  Engine& engine_;
  const PersistenceSettings& settings_;
  DataFolder& folder_;
  std::optional<std::string> snapshot_id_;
  Manifest manifest_;
  LogMark mark_;
  bool is_single_file_ = false;
  bool passes_over_snapshot_ = false;
};

}  // namespace

Recovered recover(Engine& engine, const PersistenceSettings& settings, DataFolder& folder) {
  return Recovery(engine, settings, folder).run();
}

Recovered load_snapshot_file(Engine& engine, const PersistenceSettings& settings, DataFolder& folder,
                             ExpiredKeys expired) {
  const int64_t start_ms = monotonic_ms();
  const std::string place = folder.absolute(settings.snapshot_name);
  const auto file = folder.files().open(settings.snapshot_name, FileSystem::Mode::kRead);
  try {
    StagedData data = read_snapshot(engine.store, *file, expired);
    Recovered recovered{.aux = data.aux, .keys = data.keys, .expired_keys = data.expired_keys};
    install_snapshot(engine, std::move(data));
    folder.remember(folder.snapshot_id().value_or(""));
    engine.log.notice(
        concat("Loaded ", recovered.keys, " keys from ", place, " in ", monotonic_ms() - start_ms, " ms"));
    return recovered;
  } catch (const std::exception& error) {
    throw std::runtime_error(concat("cannot load ", place, ": ", error.what()));
  }
}

}  // namespace perigee
