#include "commands/server/memory_report.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

#include "engine/engine.h"
#include "engine/memory_limit.h"
#include "engine/session.h"
#include "engine/text_file.h"

namespace perigee {
namespace {

// Zero where /proc cannot be read.
size_t resident_bytes() {
  try {
    const std::string pages = read_text_file("/proc/self/statm");
    return parse_unsigned(split(pages, ' ').at(1)).value_or(0) * static_cast<size_t>(sysconf(_SC_PAGESIZE));
  } catch (const std::system_error&) {
    return 0;
  }
}

}  // namespace

MemoryReport MemoryReport::measure(Engine& engine) {
  MemoryLimit& limit = engine.memory_limit();
  limit.measure();
  MemoryReport report{.used = limit.used(),
                      .peak = limit.peak(),
                      .resident = resident_bytes(),
                      .startup = sizeof(Engine),
                      .clients = limit.client_bytes(),
                      .keys = engine.store.key_count()};
  for (int i = 0; i < engine.store.database_count(); ++i) {
    const Keyspace& keyspace = engine.store.database(i).keyspace();
    report.dataset += keyspace.bytes() - keyspace.table().bytes();
  }
  for (const auto& [id, session] : engine.sessions()) {
    if (session->role == Session::Role::kReplica) report.replicas += session->memory();
  }
  report.used += report.replicas;
  report.peak = std::max(report.peak, report.used);
  return report;
}

std::string human_bytes(size_t bytes) {
  if (bytes < 1024) return concat(bytes, "B");
  auto amount = static_cast<double>(bytes) / 1024;
  const char* unit = "KMGTPE";
  for (; amount >= 1024; ++unit) amount /= 1024;
  return fmt::format("{:.2f}{}", amount, *unit);
}

}  // namespace perigee
