#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "persist/file/file_system.h"
#include "support/test_engine.h"

namespace perigee::test {

// A data folder in memory, which can fail any step and lose whatever was not synced.
class SimulatedDisk {
 public:
  // Contents by path.
  using Image = std::map<std::string, std::string>;

  explicit SimulatedDisk(const Image& image = {});

  // A server that keeps its data here. It must go before the disk does.
  std::unique_ptr<TestEngine> boot(std::vector<std::string> flags = {});

  Image after_kill() const;
  Image after_power_loss() const;

  // Asked before each change, such as "sync appendonlydir/appendonly.aof.1.incr.aof", from any thread but one at a
  // time. A write that fails may follow one that took only part of its bytes. A sync that fails loses, for good, what
  // it should have kept.
  void fail_when(std::function<bool(const std::string& step)> fails);

 private:
  class MountedFile;
  class Mount;

  struct Node {
    std::string bytes;
    std::string synced;
  };
  // A folder has no node.
  using Names = std::map<std::string, std::shared_ptr<Node>>;

  void step(const std::string& description) const;

  mutable std::recursive_mutex mutex_;
  int boots_ = 0;
  Names names_;
  Names synced_names_;
  std::function<bool(const std::string&)> fails_;
};

}  // namespace perigee::test
