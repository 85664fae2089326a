#pragma once

#include <functional>

#include "replication/dialer.h"

namespace perigee::replication {

struct ReplicationSettings {
  std::optional<Address> primary;
  std::string user;
  std::string password;
  std::string announced_host;
  int64_t announced_port = 0;
  bool read_only = true;
  bool serves_stale_data = true;
  int64_t priority = 100;
  bool is_announced = true;

  int64_t backlog_bytes = 1 << 20;
  int64_t backlog_ttl_seconds = 3600;
  int64_t ping_seconds = 10;
  int64_t timeout_seconds = 60;
  int64_t least_replicas = 0;
  int64_t greatest_lag_seconds = 10;
  int64_t shutdown_seconds = 10;
};

// Nothing for NO ONE. Throws CommandError.
std::optional<Address> parse_primary(std::string_view host, std::string_view port);

// `apply` is called after CONFIG SET has changed which commands are refused, or how much of the stream is kept.
void add_replication_settings(Engine& engine, ReplicationSettings& values, const std::function<void()>& apply);

}  // namespace perigee::replication
