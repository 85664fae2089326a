#include <algorithm>

#include "base/version.h"
#include "engine/engine.h"
#include "engine/script_catalog.h"
#include "persist/rdb/delay_line.h"
#include "persist/rdb/snapshot.h"
#include "persist/rdb/values.h"

namespace perigee {
namespace rdb {
namespace {

void write_aux(Encoder& out, std::string_view name, std::string_view value) {
  out.fixed(Opcode::kAux);
  out.string(name);
  out.string(value);
}

Version version_for(const Store& store) {
  for (int index = 0; index < store.database_count(); ++index) {
    if (store.database(index).keyspace().with_expiring_fields() != 0) return kFieldExpiryVersion;
  }
  return kPortableVersion;
}

void write_head(Encoder& out, const Engine& engine, const AuxFields& extra) {
  out.raw(concat("REDIS00", version_for(engine.store).number));
  write_aux(out, "redis-ver", kRedisVersion);
  write_aux(out, "redis-bits", "64");
  write_aux(out, "ctime", integer_text(engine.clock.now_ms() / 1000));
  write_aux(out, "used-mem", integer_text(engine.store.bytes()));
  write_aux(out, "perigee-ver", perigee_version());
  for (const auto& [name, value] : extra) write_aux(out, name, value);
  if (engine.scripts == nullptr) return;
  for (const std::string_view source : engine.scripts->kept_scripts()) write_aux(out, kScriptField, source);
  write_libraries(out, engine.scripts->libraries());
}

void write_key(Encoder& out, const Entry& entry, const AccessTracker& access) {
  if (const Expiry expiry = entry.expiry()) {
    out.fixed(Opcode::kExpiryMs);
    out.fixed(*expiry);
  }
  if (access.counts_frequency) {
    out.fixed(Opcode::kFrequency);
    out.fixed(access.frequency(entry));
  }
  out.fixed(type_for(entry));
  out.string(entry.key());
  write_value(out, entry);
}

void write_database(Encoder& out, const Database& db) {
  const Keyspace& keyspace = db.keyspace();
  if (keyspace.size() == 0) return;
  out.fixed(Opcode::kSelectDb);
  out.length(static_cast<uint64_t>(db.index()));
  out.fixed(Opcode::kTableSizes);
  out.length(keyspace.size());
  out.length(keyspace.expiring());

  // An entry is fetched on its way through the first line, and its boxed value on its way through the second.
  DelayLine<const Entry*> entries;
  DelayLine<const Entry*> values;
  const auto write = [&](const Entry* entry) { write_key(out, *entry, db.store().access); };
  const auto fetch_value = [&](const Entry* entry) {
    entry->prefetch_value();
    values.push(entry, write);
  };
  keyspace.table().for_each([&](const Entry* entry) {
    prefetch_line(entry);
    prefetch_line(reinterpret_cast<const char*>(entry) + 63);
    entries.push(entry, fetch_value);
  });
  entries.drain(fetch_value);
  values.drain(write);
}

}  // namespace
}  // namespace rdb

void write_snapshot(const Engine& engine, ByteSink& sink, const SnapshotOptions& options) {
  rdb::Encoder out(sink, options.compresses);
  rdb::write_head(out, engine, options.aux);
  for (int index = 0; options.has_keys && index < engine.store.database_count(); ++index) {
    rdb::write_database(out, engine.store.database(index));
  }
  out.fixed(rdb::Opcode::kEnd);
  out.finish();
}

}  // namespace perigee
