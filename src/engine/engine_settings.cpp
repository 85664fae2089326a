#include "engine/engine_settings.h"

#include <filesystem>

#include "engine/engine.h"
#include "engine/memory_limit.h"
#include "engine/settings.h"
#include "engine/slow_log.h"

namespace perigee {
namespace {

constexpr int64_t kMebibyte = 1 << 20;

// The process's working directory is left alone: it may belong to a host program.
Binding bind_directory(std::string& directory) {
  std::error_code ignored;
  directory = std::filesystem::current_path(ignored);
  const auto set = [&directory](std::string_view path) {
    std::error_code error;
    const auto resolved = std::filesystem::canonical(path, error);
    if (error) throw SettingError(error.message());
    if (!std::filesystem::is_directory(resolved)) throw SettingError("Not a directory");
    directory = resolved;
  };
  return {[&directory] { return directory; }, set, "path"};
}

Binding bind_database_count(Store& store) {
  const auto set = [&store](std::string_view text) {
    int64_t count = 0;
    bind_integer(count, 1, 65536).set(text);
    store.set_database_count(static_cast<int>(count));
  };
  return {[&store] { return concat(store.database_count()); }, set, "integer"};
}

void add_memory_settings(Engine& engine) {
  Settings& settings = engine.settings();
  MemoryLimit& limit = engine.memory_limit();
  settings.add({.name = "maxmemory",
                .value = bind_bytes(limit.most_bytes, 0),
                .summary = "Evict keys, or refuse writes, above this much memory. 0 for no limit.",
                .apply = [&limit] { limit.apply_settings(); }});
  settings.add({"maxmemory-policy",
                bind_choice(
                    {"volatile-lru", "volatile-lfu", "volatile-random", "volatile-ttl", "allkeys-lru", "allkeys-lfu",
                     "allkeys-random", "noeviction"},
                    [&limit] { return static_cast<size_t>(limit.evictor.policy()); },
                    [&limit](size_t index) { limit.evictor.set_policy(static_cast<EvictionPolicy>(index)); }),
                "Which keys to evict at maxmemory."});
  settings.add({"maxmemory-samples", bind_integer(limit.evictor.samples, 1, 64), "Keys to sample for each eviction."});
  settings.add({"lfu-log-factor", bind_integer(engine.store.access.lfu_log_factor, 0, INT32_MAX),
                "How slowly a key's count of uses grows."});
  settings.add({"lfu-decay-time", bind_integer(engine.store.access.lfu_decay_minutes, 0, INT32_MAX),
                "Idle minutes that take one off a key's count of uses."});
}

void add_slow_log_settings(Settings& settings, SlowLog& log) {
  const auto apply = [&log] { log.apply_settings(); };
  settings.add({.name = "slowlog-log-slower-than",
                .value = bind_integer(log.slower_than_us, -1, INT64_MAX),
                .summary = "Microseconds from which a command goes into SLOWLOG. -1 for never.",
                .apply = apply});
  settings.add({.name = "slowlog-max-len",
                .value = bind_integer(log.most_items, 0, INT64_MAX),
                .summary = "Commands that SLOWLOG keeps.",
                .apply = apply});
  settings.add({.name = "latency-monitor-threshold",
                .value = bind_integer(log.spike_threshold_ms, 0, INT64_MAX),
                .summary = "Milliseconds from which an event goes into LATENCY. 0 for never.",
                .apply = apply});
}

}  // namespace

void add_engine_settings(Engine& engine) {
  Settings& settings = engine.settings();
  settings.add({"dir", bind_directory(engine.identity.directory), "The folder for data files.", Setting::kFixed});
  settings.add({"databases", bind_database_count(engine.store), "The number of databases.", Setting::kFixed});
  settings.add({"loglevel", bind_enum(engine.log.level, {"debug", "verbose", "notice", "warning", "nothing"}),
                "The least that is logged."});
  settings.add({"proto-max-bulk-len", bind_bytes(engine.limits.longest_bulk, kMebibyte, 2047 * kMebibyte),
                "The longest string that a client may send or build."});
  settings.add({"reply-size-limit", bind_bytes(engine.limits.largest_reply, kMebibyte),
                "A read whose reply would be larger than this gets an error instead."});
  add_memory_settings(engine);
  add_slow_log_settings(settings, engine.slow_log());
}

}  // namespace perigee
