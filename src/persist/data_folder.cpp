#include "persist/data_folder.h"

#include <system_error>

#include "base/digest.h"
#include "persist/file/whole_file.h"

#include "persist/rdb/snapshot.h"

namespace perigee {
namespace {

constexpr std::string_view kForeignIdPrefix = "foreign-";

struct LogFileName {
  int64_t sequence;
  bool is_base;
};

// "appendonly.aof.3.base.rdb"
std::optional<LogFileName> parse_log_file_name(std::string_view name, const std::string& stem) {
  if (!name.starts_with(stem + ".")) return std::nullopt;
  const auto parts = split(name.substr(stem.size() + 1), '.');
  if (parts.size() != 3 || (parts[1] != "base" && parts[1] != "incr") || (parts[2] != "rdb" && parts[2] != "aof")) {
    return std::nullopt;
  }
  const auto sequence = parse_integer(parts[0]);
  return sequence ? std::optional(LogFileName{*sequence, parts[1] == "base"}) : std::nullopt;
}

// The head has the time of the save, and the tail the checksum of the whole, unless that was switched off.
std::string foreign_snapshot_id(ByteSource& file) {
  constexpr uint64_t kSample = 4096;
  const uint64_t size = file.size();
  Buffer ends;
  read_into(ends, file, size - std::min(size, kSample), kSample, size);
  read_into(ends, file, 0, kSample, size);
  return concat(kForeignIdPrefix, size, "-", sha1_hex(ends.view()));
}

}  // namespace

DataFolder::DataFolder(Engine& engine, const PersistenceSettings& settings)
    : engine_(engine), settings_(settings), files_(make_disk_file_system(engine.identity.directory)) {}

std::string DataFolder::absolute(const std::string& path) const {
  return concat(engine_.identity.directory, "/", path);
}

void DataFolder::claim() {
  if (engine_.identity.test_mode) throw std::runtime_error("test mode keeps nothing on disk");
  if (!files_->try_lock()) {
    throw std::runtime_error(concat("another server keeps its data in ", engine_.identity.directory,
                                    ": give this one its own --dir, or run it without persistence (--save \"\")"));
  }
  if (!expected_log_) return;
  if (const LogMark mark = mark_of(read_manifest()); mark.bytes != 0 && mark != *expected_log_) {
    files_->unlock();
    throw std::runtime_error(concat(absolute(settings_.log_folder), " holds data that this server has not loaded"));
  }
  expected_log_.reset();
}

bool DataFolder::is_claimed_by_another() {
  if (!files_->try_lock()) return true;
  files_->unlock();
  return false;
}

void DataFolder::set_aside(const std::string& name, std::string_view why) {
  int number = 1;
  while (files_->exists(concat(name, ".kept-", number))) ++number;
  const std::string kept = concat(name, ".kept-", number);
  files_->rename(name, kept);
  files_->sync_folder(".");
  engine_.log.warning(concat(absolute(name), " ", why, ". It has been kept as ", kept, "."));
}

std::optional<std::string> DataFolder::snapshot_id() const {
  constexpr size_t kLongestId = 64;
  if (!files_->exists(settings_.snapshot_name)) return std::nullopt;
  const auto file = files_->open(settings_.snapshot_name, FileSystem::Mode::kRead);
  const auto id = peek_aux_field(*file, kIdField);
  return id && id->size() <= kLongestId ? *id : foreign_snapshot_id(*file);
}

bool DataFolder::is_foreign(std::string_view id) { return id.starts_with(kForeignIdPrefix); }

std::string DataFolder::new_snapshot_id() { return concat(engine_.identity.run_id, "-", ++snapshots_named_); }

bool DataFolder::knows(std::string_view id) const {
  return id == remembered_id_ || id.starts_with(engine_.identity.run_id);
}

void DataFolder::publish_snapshot(const std::optional<SnapshotLink>& link, FunctionRef<void(ByteSink&)> fill) const {
  if (!link) return replace_file(*files_, ".", settings_.snapshot_name, fill);
  Manifest manifest = read_manifest();
  replace_file(*files_, ".", settings_.snapshot_name, fill, [&] {
    // Start-up prefers the log to its own snapshot, so no loss of power may leave the log the older of the two.
    if (!link->is_ahead) {
      for (const LogFile& file : manifest.increments)
        files_->open(log_path(file.name), FileSystem::Mode::kRead)->sync();
    }
    // After a save that failed half way, it may not be settled which snapshot is the old one.
    if (manifest.links.size() > 1) files_->sync_folder(".");
    const auto old_id = snapshot_id();
    std::erase_if(manifest.links, [&](const SnapshotLink& old) { return old.id != old_id; });
    manifest.links.push_back(*link);
    write_manifest(manifest);
  });
  // From now on the old snapshot would be a backup that somebody has copied in.
  manifest.links = {*link};
  write_manifest(manifest);
}

Manifest DataFolder::read_manifest() const {
  if (!has_manifest()) return {};
  const std::string path = log_path(manifest_name());
  const std::string text = read_whole_file(*files_, path);
  try {
    return Manifest::parse(text);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(concat(absolute(path), " is damaged at ", error.what()));
  }
}

void DataFolder::write_manifest(const Manifest& manifest) const {
  replace_file(*files_, settings_.log_folder, manifest_name(), [&](ByteSink& sink) { sink.write(manifest.to_text()); });
}

std::string DataFolder::log_path(const std::string& name) const { return path_in(settings_.log_folder, name); }

uint64_t DataFolder::size_of(const std::string& path) const {
  return files_->open(path, FileSystem::Mode::kRead)->size();
}

LogMark DataFolder::mark_of(const Manifest& manifest) const {
  LogMark mark{manifest.base_sequence(), manifest.increment_sequence()};
  for (const LogFile& file : manifest.files()) mark.bytes += static_cast<int64_t>(size_of(log_path(file.name)));
  return mark;
}

LogFile DataFolder::next_base(const Manifest& manifest) const {
  const int64_t sequence = manifest.base_sequence() + 1;
  return {concat(settings_.log_name, ".", sequence, ".base.rdb"), sequence};
}

LogFile DataFolder::next_increment(const Manifest& manifest) const {
  const int64_t sequence = manifest.increment_sequence() + 1;
  return {concat(settings_.log_name, ".", sequence, ".incr.aof"), sequence};
}

std::vector<std::string> DataFolder::log_file_names() const {
  auto names = files_->list(settings_.log_folder);
  std::erase_if(names, [this](const std::string& name) { return !parse_log_file_name(name, settings_.log_name); });
  return names;
}

void DataFolder::make_log_folder() const {
  files_->make_folder(settings_.log_folder);
  files_->sync_folder(".");
}

void DataFolder::remove_superseded(const Manifest& manifest) const {
  const int64_t first_increment = manifest.increments.empty() ? INT64_MAX : manifest.increments.front().sequence;
  try {
    for (const std::string& name : files_->list(settings_.log_folder)) {
      const auto parsed = parse_log_file_name(name, settings_.log_name);
      if (!parsed || parsed->sequence >= (parsed->is_base ? manifest.base_sequence() : first_increment)) continue;
      // A file's blocks are freed when it is last closed.
      std::shared_ptr<File> doomed = files_->open(log_path(name), FileSystem::Mode::kRead);
      files_->remove(log_path(name));
      engine_.store.reclaimer.reclaim(std::move(doomed), 0);
    }
  } catch (const std::system_error& error) {
    engine_.log.warning(concat("An old file of the log remains: ", error.what()));
  }
}

}  // namespace perigee
