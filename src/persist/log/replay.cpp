#include "persist/log/replay.h"

#include "base/scoped.h"
#include "engine/local_client.h"
#include "persist/log/command_reader.h"
#include "persist/rdb/snapshot.h"

namespace perigee {
namespace {

void replay_command(Engine& engine, Session& session, const CommandReader::Logged& logged) {
  engine.executor.submit(session, logged.request);
  Buffer& reply = session.reply.buffer();
  // Up to version 6, Redis logged scripts rather than their effects, even those that ended in an error.
  if (reply.view().starts_with('-') && !logged.request.command->is(kRunsScript)) {
    const std::string_view error = reply.view().substr(1, reply.view().find('\r') - 1);
    throw LogDamage(logged.offset, concat(to_upper(logged.request.command->name), " fails: ", error));
  }
  if (!session.takes_commands()) throw LogDamage(logged.offset, "a command ends the connection");
  reply.clear();
}

// Returns where the last whole unit ends.
uint64_t replay_commands(Engine& engine, ByteSource& file, uint64_t start) {
  constexpr size_t kBatch = 32;
  LocalClient client(engine, Session::Role::kReplay);
  CommandReader reader(engine.commands, file, start);
  std::vector<Request> requests;
  for (auto commands = reader.next(); !commands.empty(); commands = reader.next()) {
    engine.executor.begin_batch();
    while (!commands.empty()) {
      const auto batch = commands.first(std::min(kBatch, commands.size()));
      commands = commands.subspan(batch.size());
      requests.clear();
      for (const auto& logged : batch) requests.push_back(logged.request);
      engine.executor.prefetch(client.session(), requests);
      for (const auto& logged : batch) replay_command(engine, client.session(), logged);
    }
  }
  return reader.whole_bytes();
}

// The first file may begin with a snapshot, and before Redis 7 commands followed it in the same file.
uint64_t replay_file(Engine& engine, ByteSource& file, bool is_first) {
  uint64_t start = 0;
  if (is_first && has_snapshot_signature(file)) {
    StagedData base = read_snapshot(engine.store, file);
    start = base.size;
    install_snapshot(engine, std::move(base));
  }
  return replay_commands(engine, file, start);
}

}  // namespace

LogPaths LogPaths::of(const Manifest& manifest, const DataFolder& folder) {
  LogPaths log{.first_is_base = manifest.base.has_value()};
  for (const LogFile& file : manifest.files()) log.paths.push_back(folder.log_path(file.name));
  return log;
}

std::optional<LogCut> replay_log(Engine& engine, const DataFolder& folder, const LogPaths& log) {
  const ScopedValue unfed(engine.store.feed.targets, ChangeFeed::kNobody);
  std::optional<LogCut> cut;
  for (const std::string& path : log.paths) {
    const auto file = folder.files().open(path, FileSystem::Mode::kRead);
    const bool is_first = &path == &log.paths.front();
    const bool is_base = is_first && log.first_is_base;
    // A base of commands is empty if there was no data.
    if (file->size() == 0 && !(is_base && path.ends_with(".rdb"))) continue;
    if (cut) {
      throw std::runtime_error(concat("cannot load ", folder.absolute(cut->path), ": at offset ", cut->whole_bytes,
                                      ", it is cut off, although the log goes on in ", path));
    }
    try {
      if (file->size() == 0) throw LogDamage(0, "the log's base is empty");
      const uint64_t whole_bytes = replay_file(engine, *file, is_first);
      if (whole_bytes == file->size()) continue;
      if (is_base) throw LogDamage(whole_bytes, "the log's base is cut off");
      cut = {path, whole_bytes, file->size()};
    } catch (const std::exception& error) {
      throw std::runtime_error(concat("cannot load ", folder.absolute(path), ": ", error.what()));
    }
  }
  return cut;
}

}  // namespace perigee
