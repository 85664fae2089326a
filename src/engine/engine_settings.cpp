#include "engine/engine_settings.h"

#include <filesystem>
#include <memory>

#include "engine/acl/acl.h"
#include "engine/config_file.h"
#include "engine/engine.h"
#include "engine/foreign_settings.h"
#include "engine/memory_limit.h"
#include "engine/metrics.h"
#include "engine/pubsub.h"
#include "engine/settings.h"
#include "engine/shutdown_options.h"
#include "engine/slow_log.h"
#include "engine/tracking.h"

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

// The letters of notify-keyspace-events, with the classes first, in the order of EventClass. "d" is for modules.
constexpr std::string_view kEventLetters = "g$lshzxetmndKE";

constexpr uint16_t event_bits(std::string_view letters) {
  uint16_t bits = 0;
  for (const char letter : letters) bits |= 1U << kEventLetters.find(letter);
  return bits;
}

Binding bind_keyspace_events(Engine& engine) {
  constexpr uint16_t kAll = event_bits("g$lshzxetd");
  const auto chosen = std::make_shared<uint16_t>();
  const auto get = [chosen] {
    const bool all = (*chosen & kAll) == kAll;
    std::string letters = all ? "A" : "";
    for (const char letter : std::string_view(all ? "nKEm" : "g$lshzxetdnKEm")) {
      if ((*chosen & event_bits({&letter, 1})) != 0) letters += letter;
    }
    return letters;
  };
  const auto set = [chosen, &engine](std::string_view letters) {
    if (letters.find_first_not_of(concat(kEventLetters, "A")) != std::string_view::npos)
      throw SettingError("Invalid event class character. Use 'Ag$lshzxeKEtmdn'.");
    *chosen = 0;
    for (const char letter : letters) *chosen |= letter == 'A' ? kAll : event_bits({&letter, 1});
    engine.pubsub().notifies_keyspace = (*chosen & event_bits("K")) != 0;
    engine.pubsub().notifies_keyevent = (*chosen & event_bits("E")) != 0;
    engine.store.events.set_notified_classes((*chosen & event_bits("KE")) != 0 ? *chosen : 0);
  };
  return {get, set, "letters"};
}

Binding bind_percentiles(std::vector<double>& percentiles) {
  const auto get = [&percentiles] {
    std::string text;
    for (const double percentile : percentiles) text += concat(text.empty() ? "" : " ", double_text(percentile));
    return text;
  };
  const auto set = [&percentiles](std::string_view text) {
    std::vector<double> parsed;
    for (const auto word : split(text, ' ')) {
      if (word.empty()) continue;
      const auto value = parse_double(word);
      if (!value) throw SettingError("Invalid latency-tracking-info-percentiles parameters");
      if (*value < 0 || *value > 100)
        throw SettingError("latency-tracking-info-percentiles parameters should sit between [0.0,100.0]");
      parsed.push_back(*value);
    }
    percentiles = std::move(parsed);
  };
  return {get, set, "percentile ..."};
}

void add_observer_settings(Engine& engine) {
  Settings& settings = engine.settings();
  settings.add({"notify-keyspace-events", bind_keyspace_events(engine), "Which changes to keys are published."});
  settings.add({"tracking-table-max-keys", bind_integer(engine.tracking().most_keys, 0, INT64_MAX),
                "Keys that CLIENT TRACKING remembers before it invalidates some. 0 for no limit."});
  settings.add({"latency-tracking", bind_flag(engine.metrics().reports_latency),
                "Report each command's times in INFO latencystats and LATENCY HISTOGRAM."});
  settings.add({"latency-tracking-info-percentiles", bind_percentiles(engine.metrics().percentiles),
                "The percentiles in INFO latencystats.", Setting::kWords});
}

Binding bind_configured_users(Acl& acl) {
  const auto get = [&acl] {
    std::string lines;
    for (const std::string& user : acl.users_to_configure()) lines += quote_words(user) + "\n";
    return lines;
  };
  const auto set = [&acl](std::string_view line) {
    try {
      acl.add_configured_user(split_words(line).value_or(std::vector<std::string>()));
    } catch (const AclError& error) {
      throw SettingError(error.what());
    }
  };
  return {get, set, "name rule ..."};
}

void add_access_settings(Settings& settings, Acl& acl) {
  settings.add({.name = "requirepass",
                .value = bind_text(acl.required_password),
                .summary = "The default user's password.",
                .flags = Setting::kSecret | Setting::kReapplied,
                .apply = [&acl] { acl.apply_required_password(); }});
  settings.add({"user", bind_configured_users(acl), "A user, in the words of ACL SETUSER. One line for each.",
                Setting::kPerLine | Setting::kFixed | Setting::kSecret});
  settings.add(
      {"aclfile", bind_text(acl.file, "path"), "The file of users, in place of `user` lines.", Setting::kFixed});
  settings.add({"acl-pubsub-default", bind_enum(acl.grants_all_channels, {"resetchannels", "allchannels"}),
                "The channels that a new user begins with."});
  settings.add({.name = "acllog-max-len",
                .value = bind_integer(acl.denials.most_items, 0, INT64_MAX),
                .summary = "Refusals that ACL LOG keeps.",
                .apply = [&acl] { acl.denials.trim(); }});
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
  settings.add(
      {"slowlog-entry-max-argc", bind_integer(log.most_words, 2, INT32_MAX), "Words of a command that SLOWLOG keeps."});
  settings.add({"slowlog-entry-max-string-len", bind_integer(log.longest_word, 1, INT64_MAX),
                "Bytes of each word that SLOWLOG keeps."});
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
  settings.add({"stream-node-max-entries", bind_integer(engine.limits.stream_block_entries, 0, INT64_MAX),
                "The most entries in a block of a stream, which approximate trimming removes whole. 0 for no limit."});
  add_memory_settings(engine);
  add_observer_settings(engine);
  add_access_settings(settings, engine.acl());
  add_shutdown_settings(settings);
  add_foreign_settings(settings);
  add_slow_log_settings(settings, engine.slow_log());
}

}  // namespace perigee
