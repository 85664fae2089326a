#include "replication/replication_settings.h"

#include <algorithm>

#include "engine/engine.h"
#include "engine/settings.h"

namespace perigee::replication {
namespace {

// The engine hears at once, because a replica must load its data without expiring any.
Binding bind_primary(Engine& engine, std::optional<Address>& primary) {
  const auto set = [&](std::string_view text) {
    const auto words = split(text.empty() ? "no one" : text, ' ');
    if (words.size() != 2) throw SettingError("it takes a host and a port");
    try {
      primary = parse_primary(words[0], words[1]);
    } catch (const CommandError&) {
      throw SettingError("it takes a host, and a port from 0 to 65535");
    }
    engine.set_replica(primary.has_value());
  };
  return {[&primary] { return primary ? concat(primary->host, " ", primary->port) : ""; }, set, "host port"};
}

Binding bind_seconds(int64_t& variable, int64_t least) { return bind_integer(variable, least, INT32_MAX); }

void add_replica_settings(Engine& engine, ReplicationSettings& values, const std::function<void()>& apply) {
  Settings& table = engine.settings();
  table.add({"replicaof", bind_primary(engine, values.primary), "The primary to follow. REPLICAOF changes it.",
             Setting::kFixed | Setting::kWords, "slaveof"});
  table.add({"masteruser", bind_text(values.user), "The user to log in to the primary as. Empty for the default user.",
             Setting::kSecret, "primaryuser"});
  table.add(
      {"masterauth", bind_text(values.password), "The password to give the primary.", Setting::kSecret, "primaryauth"});
  table.add({"replica-announce-ip", bind_text(values.announced_host),
             "The address that the primary shows for this replica, if not the one that it connects from.", 0,
             "slave-announce-ip"});
  table.add({"replica-announce-port", bind_integer(values.announced_port, 0, UINT16_MAX),
             "Likewise its port. 0 for the one that it listens on.", 0, "slave-announce-port"});
  table.add({"replica-read-only", bind_flag(values.read_only), "A replica refuses its own clients' writes.", 0,
             "slave-read-only", apply});
  table.add({"replica-serve-stale-data", bind_flag(values.serves_stale_data),
             "A replica answers reads while it has no link to its primary.", 0, "slave-serve-stale-data", apply});
  table.add({"replica-priority", bind_integer(values.priority, 0, INT32_MAX),
             "Sentinel promotes the replica with the lowest, but never one with 0.", 0, "slave-priority"});
  table.add({"replica-announced", bind_flag(values.is_announced), "Sentinel tells its clients of this replica."});
}

void add_primary_settings(Settings& table, ReplicationSettings& values, const std::function<void()>& apply) {
  table.add({.name = "repl-backlog-size",
             .value = bind_bytes(values.backlog_bytes, 1),
             .summary = "How much of the stream is kept for replicas that reconnect.",
             .apply = apply});
  table.add({"repl-backlog-ttl", bind_seconds(values.backlog_ttl_seconds, 0),
             "Seconds without a replica after which a primary stops keeping the stream. 0 for never."});
  table.add({"repl-ping-replica-period", bind_seconds(values.ping_seconds, 1),
             "Seconds between a primary's signs of life.", 0, "repl-ping-slave-period"});
  table.add({"repl-timeout", bind_seconds(values.timeout_seconds, 1),
             "Seconds of silence after which either side drops the link."});
  table.add({"min-replicas-to-write", bind_integer(values.least_replicas, 0, INT32_MAX),
             "A primary refuses writes while fewer replicas than this are in touch.", 0, "min-slaves-to-write", apply});
  table.add({"min-replicas-max-lag", bind_seconds(values.greatest_lag_seconds, 0),
             "A replica is in touch for this many seconds after it has acknowledged the stream.", 0,
             "min-slaves-max-lag", apply});
  table.add({"shutdown-timeout", bind_seconds(values.shutdown_seconds, 0),
             "Seconds that a shutdown waits for replicas to catch up."});
}

}  // namespace

std::optional<Address> parse_primary(std::string_view host, std::string_view port) {
  if (equals_ignoring_case(host, "no") && equals_ignoring_case(port, "one")) return std::nullopt;
  const int64_t number = parse_integer(port).value_or(-1);
  if (number < 0 || number > UINT16_MAX) fail("ERR Invalid master port");
  // CONFIG REWRITE must be able to write it as one word.
  if (host.empty() || std::any_of(host.begin(), host.end(), [](unsigned char c) { return c <= ' '; }))
    fail("ERR Invalid master host");
  return Address{std::string(host), static_cast<int>(number)};
}

void add_replication_settings(Engine& engine, ReplicationSettings& values, const std::function<void()>& apply) {
  add_replica_settings(engine, values, apply);
  add_primary_settings(engine.settings(), values, apply);
}

}  // namespace perigee::replication
