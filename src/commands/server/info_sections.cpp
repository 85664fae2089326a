// The fields of INFO that come from the engine and the store. One that Perigee does not measure is left out.

#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "base/version.h"
#include "commands/server/memory_report.h"
#include "commands/server/server_commands.h"
#include "engine/acl/acl.h"
#include "engine/blocking.h"
#include "engine/info.h"
#include "engine/memory_limit.h"
#include "engine/metrics.h"
#include "engine/pubsub.h"
#include "engine/session.h"
#include "engine/settings.h"
#include "engine/tracking.h"
#include "engine/watches.h"

namespace perigee {
namespace {

void write_server_section(Engine& engine, InfoWriter& info) {
  constexpr int kTicksPerSecond = 10;
  const int64_t uptime = (monotonic_ms() - engine.identity.started_at_ms) / 1000;
  info.field("redis_version", kRedisVersion);
  info.field("perigee_version", perigee_version());
  info.field("redis_mode", "standalone");
  if (utsname system{}; uname(&system) == 0)
    info.field("os", concat(system.sysname, " ", system.release, " ", system.machine));
  info.field("arch_bits", sizeof(void*) * 8);
  info.field("process_id", getpid());
  info.field("run_id", engine.identity.run_id);
  info.field("tcp_port", engine.identity.port);
  info.field("server_time_usec", engine.clock.now_us());
  info.field("uptime_in_seconds", uptime);
  info.field("uptime_in_days", uptime / 86'400);
  info.field("hz", kTicksPerSecond);
  std::error_code unreadable;
  info.field("executable", std::filesystem::read_symlink("/proc/self/exe", unreadable).native());
  info.field("config_file", engine.settings().file);
}

void write_clients_section(Engine& engine, InfoWriter& info) {
  const auto& sessions = engine.sessions();
  info.field("connected_clients", std::count_if(sessions.begin(), sessions.end(), [](const auto& entry) {
               return entry.second->role == Session::Role::kClient || entry.second->role == Session::Role::kPrimary;
             }));
  info.field("blocked_clients", engine.blocking().session_count());
  info.field("tracking_clients", engine.tracking().session_count());
  info.field("pubsub_clients", engine.pubsub().session_count());
  info.field("watching_clients", engine.watches().session_count());
  info.field("clients_in_timeout_table", engine.blocking().sessions_with_deadline());
  info.field("total_watched_keys", engine.watches().key_count());
  info.field("total_blocking_keys", engine.blocking().key_count());
  info.field("total_blocking_keys_on_nokey", engine.blocking().keys_waking_on_delete());
}

void write_memory_section(Engine& engine, InfoWriter& info) {
  const auto size = [&](std::string_view name, size_t bytes) {
    info.field(name, bytes);
    info.field(concat(name, "_human"), human_bytes(bytes));
  };
  const auto memory = MemoryReport::measure(engine);
  size("used_memory", memory.used);
  if (memory.resident != 0) size("used_memory_rss", memory.resident);
  size("used_memory_peak", memory.peak);
  info.field("used_memory_peak_perc", fmt::format("{:.2f}%", memory.peak_percent()));
  info.field("used_memory_overhead", memory.overhead());
  info.field("used_memory_startup", memory.startup);
  info.field("used_memory_dataset", memory.dataset);
  info.field("used_memory_dataset_perc", fmt::format("{:.2f}%", memory.dataset_percent()));
  size("total_system_memory", static_cast<size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)));
  size("maxmemory", static_cast<size_t>(engine.memory_limit().most_bytes));
  info.field("maxmemory_policy", engine.settings().find("maxmemory-policy")->value.get());
  if (memory.resident != 0) {
    info.field("mem_fragmentation_ratio", memory.fragmentation());
    info.field("mem_fragmentation_bytes", static_cast<int64_t>(memory.resident - memory.used));
  }
  info.field("mem_not_counted_for_evict", memory.replicas);
  info.field("mem_clients_slaves", memory.replicas);
  info.field("mem_clients_normal", memory.clients);
  info.field("lazyfree_pending_objects", engine.store.reclaimer.pending_objects());
  info.field("lazyfreed_objects", engine.store.reclaimer.freed_objects());
}

void write_stats_section(Engine& engine, InfoWriter& info) {
  const ServerStats& stats = engine.stats;
  const StoreStats& store = engine.store.stats;
  const Metrics::Rates rates = engine.metrics().rates();
  info.field("total_connections_received", stats.connections);
  info.field("total_commands_processed", stats.commands);
  info.field("instantaneous_ops_per_sec", static_cast<uint64_t>(rates.commands));
  info.field("total_net_input_bytes", stats.input_bytes);
  info.field("total_net_output_bytes", stats.output_bytes);
  info.field("instantaneous_input_kbps", rates.input_bytes / 1024);
  info.field("instantaneous_output_kbps", rates.output_bytes / 1024);
  info.field("rejected_connections", stats.rejected_connections);
  info.field("expired_subkeys", store.expired_fields);
  info.field("expired_keys", store.expired_keys);
  info.field("evicted_keys", store.evicted_keys);
  info.field("keyspace_hits", store.hits);
  info.field("keyspace_misses", store.misses);
  info.field("pubsub_channels", engine.pubsub().subscribers(PubSub::Kind::kChannel).size());
  info.field("pubsub_patterns", engine.pubsub().subscribers(PubSub::Kind::kPattern).size());
  info.field("pubsubshard_channels", engine.pubsub().subscribers(PubSub::Kind::kShard).size());
  info.field("tracking_total_keys", engine.tracking().key_count());
  info.field("tracking_total_items", engine.tracking().item_count());
  info.field("tracking_total_prefixes", engine.tracking().prefix_count());
  info.field("total_error_replies", stats.error_replies);
  info.field("total_reads_processed", stats.reads);
  info.field("total_writes_processed", stats.writes);
  info.field("client_query_buffer_limit_disconnections", stats.query_buffer_disconnections);
  info.field("client_output_buffer_limit_disconnections", stats.output_buffer_disconnections);
}

void write_denial_counts(Engine& engine, InfoWriter& info) {
  using enum Denial::Reason;
  constexpr std::pair<Denial::Reason, std::string_view> kNames[] = {
      {kPassword, "auth"}, {kCommand, "cmd"}, {kKey, "key"}, {kChannel, "channel"}};
  for (const auto& [reason, name] : kNames)
    info.field(concat("acl_access_denied_", name), engine.acl().denials.totals[static_cast<size_t>(reason)]);
}

void write_cpu_section(Engine& /*engine*/, InfoWriter& info) {
  const auto seconds = [](const timeval& time) { return fmt::format("{}.{:06}", time.tv_sec, time.tv_usec); };
  constexpr std::pair<int, std::string_view> kScopes[] = {
      {RUSAGE_SELF, ""}, {RUSAGE_CHILDREN, "_children"}, {RUSAGE_THREAD, "_main_thread"}};
  for (const auto& [scope, suffix] : kScopes) {
    rusage usage{};
    getrusage(scope, &usage);
    info.field(concat("used_cpu_sys", suffix), seconds(usage.ru_stime));
    info.field(concat("used_cpu_user", suffix), seconds(usage.ru_utime));
  }
}

void write_commandstats_section(Engine& engine, InfoWriter& info) {
  for (const CommandEntry& command : engine.commands.all()) {
    const CommandStats& stats = command.stats;
    if (stats.calls + stats.rejected == 0) continue;
    const double total_us = engine.stopwatch.to_us(stats.ticks);
    info.field(concat("cmdstat_", command.name),
               fmt::format("calls={},usec={:.0f},usec_per_call={:.2f},rejected_calls={},failed_calls={}", stats.calls,
                           total_us, stats.calls != 0 ? total_us / static_cast<double>(stats.calls) : 0, stats.rejected,
                           stats.failed));
  }
}

void write_errorstats_section(Engine& engine, InfoWriter& info) {
  for (const auto& [code, count] : engine.stats.errors_by_code) {
    // A script may have chosen the code.
    std::string name = "errorstat_" + code;
    std::replace_if(
        name.begin(), name.end(), [](char c) { return c == ':' || c == '#'; }, '_');
    info.field(name, concat("count=", count));
  }
}

Stopwatch::Ticks ticks_at_percentile(const CommandStats& stats, double percentile) {
  const double rank = std::max(1.0, std::ceil(percentile / 100 * static_cast<double>(stats.calls)));
  Stopwatch::Ticks found = 0;
  uint64_t below = 0;
  stats.histogram->for_each([&](Stopwatch::Ticks bound, uint64_t count) {
    if (static_cast<double>(below) < rank) found = bound;
    below += count;
  });
  return found;
}

void write_latencystats_section(Engine& engine, InfoWriter& info) {
  const Metrics& metrics = engine.metrics();
  if (!metrics.reports_latency || metrics.percentiles.empty()) return;
  for (const CommandEntry& command : engine.commands.all()) {
    if (command.stats.calls == 0) continue;
    std::string values;
    for (const double percentile : metrics.percentiles) {
      values += fmt::format("{}p{}={:.3f}", values.empty() ? "" : ",", double_text(percentile).view(),
                            engine.stopwatch.to_us(ticks_at_percentile(command.stats, percentile)));
    }
    info.field(concat("latency_percentiles_usec_", command.name), values);
  }
}

void write_cluster_section(Engine& /*engine*/, InfoWriter& info) { info.field("cluster_enabled", 0); }

void write_keyspace_section(Engine& engine, InfoWriter& info) {
  for (int i = 0; i < engine.store.database_count(); ++i) {
    const Keyspace& keyspace = engine.store.database(i).keyspace();
    if (keyspace.size() == 0) continue;
    const int64_t mean_ttl = std::max<int64_t>(0, keyspace.mean_expiry() - engine.clock.now_ms());
    info.field(concat("db", i), concat("keys=", keyspace.size(), ",expires=", keyspace.expiring(),
                                       ",avg_ttl=", mean_ttl, ",subexpiry=", keyspace.with_expiring_fields()));
  }
}

}  // namespace

void add_info_sections(Engine& engine) {
  constexpr std::pair<std::string_view, void (*)(Engine&, InfoWriter&)> kSections[] = {
      {"Server", write_server_section},
      {"Clients", write_clients_section},
      {"Memory", write_memory_section},
      {"Stats", write_stats_section},
      {"Stats", write_denial_counts},
      {"CPU", write_cpu_section},
      {"Commandstats", write_commandstats_section},
      {"Errorstats", write_errorstats_section},
      {"Latencystats", write_latencystats_section},
      {"Cluster", write_cluster_section},
      {"Keyspace", write_keyspace_section},
  };
  for (const auto& [name, write] : kSections)
    engine.info().add(name, [&engine, write = write](InfoWriter& info) { write(engine, info); });
}

}  // namespace perigee
