#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/string_map.h"
#include "engine/engine.h"

namespace perigee {

// The TEST command, which exists only under --test-mode: the clock, chance, fixtures and injected faults.
class TestMode final : public Service {
 public:
  // What the next calls of a command get in place of running.
  struct Fault {
    int64_t calls_left;
    std::optional<std::string> error;  // or else the connection is dropped
  };

  explicit TestMode(Engine& engine);

  void start() override;
  std::optional<std::string> intercept(const Context& ctx) override;

  void set_clock_us(int64_t unix_us);
  void seed(uint64_t seed);

  void save(std::string_view name);
  // False if there is no such fixture.
  bool restore(std::string_view name);

  // No calls left takes the fault away.
  void inject(const CommandEntry& command, Fault fault);
  void clear_faults();

 private:
  struct Fixture {
    Clock clock;
    Random random;
    std::vector<std::unique_ptr<Keyspace>> databases;
    std::vector<std::string> libraries;
    std::vector<std::string> scripts;
  };

  std::unique_ptr<Keyspace> copy_of(const Keyspace& original);
  void catch_up_with_clock();

  Engine& engine_;
  StringMap<Fixture> fixtures_;
  std::map<const CommandEntry*, Fault> faults_;
};

void add_test_commands(CommandTable& table, TestMode& owner);

}  // namespace perigee
