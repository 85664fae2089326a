#pragma once

#include <array>
#include <cstdint>

#include "engine/settings.h"

namespace perigee {

// What each client is allowed, as the settings give it.
struct ClientLimits {
  // Unsent output: never more than `hard` bytes, nor more than `soft` for `soft_seconds`. Zero is no limit.
  struct Output {
    int64_t hard = 0;
    int64_t soft = 0;
    int64_t soft_seconds = 0;
  };

  enum OutputClass : uint8_t { kNormal, kReplica, kSubscriber };

  explicit ClientLimits(Settings& settings);

  // For all clients together, given maxmemory. Zero is no limit.
  int64_t total_memory(int64_t maxmemory) const { return total_is_percent ? maxmemory / 100 * total : total; }

  int64_t most_clients = 10'000;
  int64_t idle_seconds = 0;
  int64_t keepalive_seconds = 300;
  int64_t input_bytes = int64_t{1} << 30;
  std::array<Output, 3> output = {{{}, {256 << 20, 64 << 20, 60}, {32 << 20, 8 << 20, 60}}};
  int64_t total = 0;
  bool total_is_percent = false;
  bool protected_mode = true;
};

}  // namespace perigee
