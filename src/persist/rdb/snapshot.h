#pragma once

// A whole data set as one RDB stream: for the snapshot file, the log's base, and a replica's full sync.

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/string_map.h"
#include "persist/file/byte_stream.h"
#include "persist/rdb/format.h"
#include "store/keyspace.h"

namespace perigee {

class Engine;
class Store;

using AuxFields = StringMap<std::string>;

struct SnapshotOptions {
  AuxFields aux;  // beyond those that every snapshot has
  bool compresses = true;
  bool has_keys = true;  // as opposed to only the functions and scripts
};

// Every key, function library and kept script. It only reads, and takes no lock, so a forked child may call it. No
// script may be half way through.
void write_snapshot(const Engine& engine, ByteSink& sink, const SnapshotOptions& options = {});

// A snapshot that has been read and checked, but that no client can see yet.
struct StagedData {
  std::map<int, std::unique_ptr<Keyspace>> keyspaces;
  std::vector<std::string> libraries;
  std::vector<std::string> scripts;
  AuxFields aux;
  uint64_t size = 0;  // of the snapshot, which need not reach the end of its source
  size_t keys = 0;
  size_t expired_keys = 0;  // left out
};

enum class ExpiredKeys : bool { kKeep, kDrop };

// Changes no data in the store. Throws rdb::FormatError, saying at which offset and key, or what the source throws.
StagedData read_snapshot(Store& store, ByteSource& source, ExpiredKeys expired = ExpiredKeys::kKeep);

// Replaces every database and library, and adds the scripts. Nothing reaches the feed. If a library does not load it
// throws, and has changed nothing. Outside a command, call Executor::release_effects() afterwards.
void install_snapshot(Engine& engine, StagedData data);

// Whether the source begins as a snapshot does.
bool has_snapshot_signature(ByteSource& source);

// One AUX field from the head of a snapshot, without reading the rest. Nothing if the head is damaged.
std::optional<std::string> peek_aux_field(ByteSource& source, std::string_view name);

namespace rdb {
// The AUX field that holds a kept script. Redis used it up to version 6, and has skipped it since.
inline constexpr std::string_view kScriptField = "lua";
}  // namespace rdb

}  // namespace perigee
