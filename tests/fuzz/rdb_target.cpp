#include "fuzz/targets.h"
#include "persist/rdb/payload.h"
#include "persist/rdb/snapshot.h"
#include "store/store.h"

namespace perigee::test {
namespace {

// Whatever was let in can be written out again, and read back.
void check_loaded_entry(const Entry& entry, Random& random) {
  const Buffer dumped = rdb::dump_entry(entry, true);
  const auto payload = rdb::Payload::verify(dumped.view());
  if (!payload) return require_property(false, "a dump has the right checksum");
  try {
    const OwnedEntry copy = payload->to_entry(entry.key(), {}, random);
    require_property(copy->type() == entry.type() && copy->value_size() == entry.value_size(), "a copy is alike");
  } catch (const rdb::FormatError& error) {
    require_property(false, concat("a dump can be restored: ", error.what()));
  }
}

void fuzz_snapshot(std::string_view input, Random& random) {
  Clock clock;
  Store store(clock, random);
  MemorySource source(input);
  for (const auto& [index, keyspace] : read_snapshot(store, source).keyspaces) {
    keyspace->table().for_each([&](const Entry* entry) { check_loaded_entry(*entry, random); });
  }
}

}  // namespace

// A snapshot, whose checksum may be zero; or a byte for the version, and then the body of a RESTORE payload.
void fuzz_rdb(std::string_view input) {
  Random random(1);
  MemorySource source(input);
  try {
    if (has_snapshot_signature(source)) return fuzz_snapshot(input, random);
    if (input.empty()) return;
    const rdb::Payload payload{input.substr(1), {static_cast<uint8_t>(input[0])}};
    check_loaded_entry(*payload.to_entry("key", {}, random), random);
  } catch (const rdb::FormatError&) {
    // Refusing is right for most input.
  }
}

}  // namespace perigee::test
