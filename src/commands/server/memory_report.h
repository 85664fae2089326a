#pragma once

#include <cstddef>
#include <string>

namespace perigee {

class Engine;

// Where the memory is, in bytes, for INFO and MEMORY.
struct MemoryReport {
  size_t used = 0;
  size_t peak = 0;
  size_t resident = 0;  // of the whole process
  size_t startup = 0;
  size_t dataset = 0;  // keys and values, without the tables that hold them
  size_t clients = 0;
  size_t replicas = 0;  // part of `used`, but not counted against maxmemory
  size_t keys = 0;

  static MemoryReport measure(Engine& engine);

  size_t overhead() const { return used - dataset; }
  double peak_percent() const { return 100 * ratio(used, peak); }
  double dataset_percent() const { return 100 * ratio(dataset, used - startup); }
  double fragmentation() const { return ratio(resident, used); }

 private:
  static double ratio(size_t part, size_t whole) {
    return whole != 0 ? static_cast<double>(part) / static_cast<double>(whole) : 0;
  }
};

// Such as 512B or 1.50M.
std::string human_bytes(size_t bytes);

}  // namespace perigee
