#include "engine/foreign_settings.h"

#include <memory>
#include <span>

#include "base/text.h"
#include "engine/settings.h"

namespace perigee {
namespace {

enum class ForeignKind : uint8_t { kFlag, kInteger, kBytes, kText, kWords };

struct ForeignSetting {
  std::string_view name;
  ForeignKind kind;
  std::string_view value;
  std::string_view alias;
};

namespace foreign {

using enum ForeignKind;

constexpr ForeignSetting kEncodings[] = {
    {"hash-max-listpack-entries", kInteger, "512", "hash-max-ziplist-entries"},
    {"hash-max-listpack-value", kBytes, "64", "hash-max-ziplist-value"},
    {"list-max-listpack-size", kInteger, "-2", "list-max-ziplist-size"},
    {"list-compress-depth", kInteger, "0"},
    {"set-max-intset-entries", kInteger, "512"},
    {"set-max-listpack-entries", kInteger, "128"},
    {"set-max-listpack-value", kBytes, "64"},
    {"zset-max-listpack-entries", kInteger, "128", "zset-max-ziplist-entries"},
    {"zset-max-listpack-value", kBytes, "64", "zset-max-ziplist-value"},
    {"hll-sparse-max-bytes", kBytes, "3000"},
    {"stream-node-max-bytes", kBytes, "4096"},
};

constexpr ForeignSetting kHousekeeping[] = {
    {"hz", kInteger, "10"},
    {"dynamic-hz", kFlag, "yes"},
    {"activerehashing", kFlag, "yes"},
    {"active-expire-effort", kInteger, "1"},
    {"maxmemory-eviction-tenacity", kInteger, "10"},
};

constexpr ForeignSetting kFreeing[] = {
    {"lazyfree-lazy-eviction", kFlag, "no"},   {"lazyfree-lazy-expire", kFlag, "no"},
    {"lazyfree-lazy-server-del", kFlag, "no"}, {"lazyfree-lazy-user-del", kFlag, "no"},
    {"lazyfree-lazy-user-flush", kFlag, "no"},
};

constexpr ForeignSetting kAllocator[] = {
    {"activedefrag", kFlag, "no"},
    {"active-defrag-cycle-max", kInteger, "25"},
    {"active-defrag-cycle-min", kInteger, "1"},
    {"active-defrag-ignore-bytes", kBytes, "100mb"},
    {"active-defrag-max-scan-fields", kInteger, "1000"},
    {"active-defrag-threshold-lower", kInteger, "10"},
    {"active-defrag-threshold-upper", kInteger, "100"},
    {"jemalloc-bg-thread", kFlag, "yes"},
    {"disable-thp", kFlag, "yes"},
};

constexpr ForeignSetting kNetworking[] = {
    {"io-threads", kInteger, "1"},
    {"io-threads-do-reads", kFlag, "no"},
    {"lookahead", kInteger, "16"},
    {"max-new-connections-per-cycle", kInteger, "10"},
    {"max-new-tls-connections-per-cycle", kInteger, "1"},
};

constexpr ForeignSetting kFullSync[] = {
    {"repl-diskless-sync", kFlag, "yes"},
    {"repl-diskless-sync-delay", kInteger, "5"},
    {"repl-diskless-sync-max-replicas", kInteger, "0"},
    {"repl-diskless-load", kText, "disabled"},
    {"repl-disable-tcp-nodelay", kFlag, "no"},
    {"repl-rdb-channel", kFlag, "yes"},
    {"replica-full-sync-buffer-limit", kBytes, "0"},
    {"replica-lazy-flush", kFlag, "no", "slave-lazy-flush"},
};

constexpr ForeignSetting kStreamErrors[] = {
    {"propagation-error-behavior", kText, "ignore"},
    {"replica-ignore-disk-write-errors", kFlag, "no"},
};

constexpr ForeignSetting kDiagnostics[] = {
    {"always-show-logo", kFlag, "no"},
    {"crash-log-enabled", kFlag, "yes"},
    {"crash-memcheck-enabled", kFlag, "yes"},
    {"ignore-warnings", kWords, ""},
    {"key-memory-histograms", kFlag, "no"},
    {"set-proc-title", kFlag, "yes"},
    {"proc-title-template", kText, "{title} {listen-addr} {server-mode}"},
};

constexpr ForeignSetting kAbsentFeatures[] = {
    {"array-slice-size", kInteger, "4096"},
    {"array-sparse-kmax", kInteger, "10"},
    {"array-sparse-kmin", kInteger, "5"},
    {"cluster-allow-pubsubshard-when-down", kFlag, "yes"},
    {"cluster-allow-reads-when-down", kFlag, "no"},
    {"cluster-allow-replica-migration", kFlag, "yes"},
    {"cluster-announce-bus-port", kInteger, "0"},
    {"cluster-announce-hostname", kText, ""},
    {"cluster-announce-human-nodename", kText, ""},
    {"cluster-announce-ip", kText, ""},
    {"cluster-announce-port", kInteger, "0"},
    {"cluster-announce-tls-port", kInteger, "0"},
    {"cluster-compatibility-sample-ratio", kInteger, "0"},
    {"cluster-config-file", kText, "nodes.conf"},
    {"cluster-link-sendbuf-limit", kBytes, "0"},
    {"cluster-migration-barrier", kInteger, "1"},
    {"cluster-node-timeout", kInteger, "15000"},
    {"cluster-port", kInteger, "0"},
    {"cluster-preferred-endpoint-type", kText, "ip"},
    {"cluster-replica-no-failover", kFlag, "no", "cluster-slave-no-failover"},
    {"cluster-replica-validity-factor", kInteger, "10", "cluster-slave-validity-factor"},
    {"cluster-require-full-coverage", kFlag, "yes"},
    {"cluster-slot-migration-handoff-max-lag-bytes", kBytes, "1mb"},
    {"cluster-slot-migration-write-pause-timeout", kInteger, "10000"},
    {"cluster-slot-stats-enabled", kWords, "no"},
    {"oom-score-adj-values", kWords, "0 200 800"},
    {"stream-idmp-duration", kInteger, "100"},
    {"stream-idmp-maxsize", kInteger, "100"},
    {"syslog-facility", kText, "local0"},
    {"syslog-ident", kText, "redis"},
    {"tls-cluster", kFlag, "no"},
    {"vset-force-single-threaded-execution", kFlag, "no"},
};

struct Family {
  std::span<const ForeignSetting> settings;
  std::string_view summary;
};

constexpr Family kFamilies[] = {
    {kEncodings, "Perigee chooses its own encodings."},
    {kHousekeeping, "Background work sets its own pace."},
    {kFreeing, "Large values are always freed in the background."},
    {kAllocator, "These tune Redis's allocator."},
    {kNetworking, "These tune Redis's event loop."},
    {kFullSync, "A full sync always starts at once, and the old data stays until the new has been loaded."},
    {kStreamErrors, "A replica always stops at a command that fails, and goes on when its disk fails."},
    {kDiagnostics, "These shape what Redis says about itself."},
    {kAbsentFeatures, "These belong to features that cannot be turned on."},
};

struct Refused {
  std::string_view name;
  std::string_view only_value;
  std::string_view reason;
  std::string_view alias;
};

constexpr std::string_view kUseTaskset = "Choose processors with taskset or CPUAffinity.";

constexpr Refused kRefused[] = {
    {"aof-load-corrupt-tail-max-size", "0", "A corrupt log is never cut at start-up."},
    {"aof-timestamp-enabled", "no", "The log carries no timestamps, so it cannot be cut at a moment."},
    {"cluster-enabled", "no", "Perigee has no cluster mode."},
    {"enable-module-command", "no", "Perigee has no modules."},
    {"enable-protected-configs", "no", "Folders and file names never change at run time."},
    {"replica-ignore-maxmemory", "yes", "A replica never evicts.", "slave-ignore-maxmemory"},
    {"syslog-enabled", "no", "The log goes to logfile or to standard output."},
    {"hide-user-data-from-log", "no", "The log is not filtered."},
    {"tls-auth-clients-user", "off", "A certificate never chooses the user."},
    {"locale-collate", "", "Strings are compared byte by byte."},
    {"oom-score-adj", "no", "Set the score with choom or OOMScoreAdjust."},
    {"bind-source-addr", "", "The system chooses the source address."},
    {"socket-mark-id", "0", "Sockets are not marked."},
    {"server-cpulist", "", kUseTaskset, "server_cpulist"},
    {"bio-cpulist", "", kUseTaskset, "bio_cpulist"},
    {"bgsave-cpulist", "", kUseTaskset, "bgsave_cpulist"},
    {"aof-rewrite-cpulist", "", kUseTaskset, "aof_rewrite_cpulist"},
};

constexpr std::pair<std::string_view, std::string_view> kRefusedLines[] = {
    {"loadmodule", "Perigee has no modules."},
    {"rename-command", "Withhold a command with an ACL rule, such as -flushall."},
};

}  // namespace foreign

// Binds a variable that nothing else reads.
template <typename Value>
Binding bind_unread(const auto& bind) {
  const auto variable = std::make_shared<Value>();
  Binding binding = bind(*variable);
  binding.get = [variable, get = std::move(binding.get)] { return get(); };
  return binding;
}

Binding bind_foreign(ForeignKind kind) {
  switch (kind) {
    case ForeignKind::kFlag: return bind_unread<bool>(bind_flag);
    case ForeignKind::kInteger:
      return bind_unread<int64_t>([](int64_t& value) { return bind_integer(value, INT32_MIN, INT64_MAX); });
    case ForeignKind::kBytes: return bind_unread<int64_t>([](int64_t& value) { return bind_bytes(value, 0); });
    default: return bind_unread<std::string>([](std::string& value) { return bind_text(value); });
  }
}

Binding bind_only(std::string_view value, std::string_view reason) {
  const auto set = [=](std::string_view text) {
    if (!equals_ignoring_case(text, value))
      throw SettingError(concat("only ", quote(value), " is supported. ", reason));
  };
  return {[value] { return std::string(value); }, set, value.empty() ? "\"\"" : std::string(value)};
}

}  // namespace

void add_foreign_settings(Settings& settings) {
  for (const auto& [family, summary] : foreign::kFamilies) {
    for (const auto& [name, kind, value, alias] : family) {
      Binding binding = bind_foreign(kind);
      binding.set(value);
      const uint8_t flags = Setting::kNoEffect | (kind == ForeignKind::kWords ? Setting::kWords : 0);
      settings.add({name, std::move(binding), summary, flags, alias});
    }
  }
  for (const auto& [name, value, reason, alias] : foreign::kRefused)
    settings.add({name, bind_only(value, reason), reason, Setting::kUnsupported, alias});
  for (const auto& [name, reason] : foreign::kRefusedLines) {
    const auto refuse = [reason = reason](std::string_view) { throw SettingError(concat("not supported. ", reason)); };
    settings.add({name, {[] { return std::string(); }, refuse}, reason, Setting::kUnsupported | Setting::kPerLine});
  }
}

}  // namespace perigee
