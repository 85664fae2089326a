#pragma once

#include <sys/types.h>

#include <string>

#include "server/instance.h"

namespace perigee {

// What a server does only when it owns its process: daemonizing, the pid file, limits, and telling its parent or
// systemd that it is ready.
class Process final : public Service {
 public:
  explicit Process(Instance& instance);
  ~Process() override;

  // Between reading the settings and Instance::start().
  void prepare();
  // After Instance::start().
  void announce();

  void tick() override;

 private:
  enum class Supervisor : uint8_t { kNo, kUpstart, kSystemd, kAuto };

  void raise_file_limit() const;
  bool is_supervised() const;

  Instance& instance_;
  const pid_t parent_;
  std::string pid_file_;
  Supervisor supervisor_ = Supervisor::kNo;
  bool daemonizes_ = false;
  bool exits_with_parent_ = false;
  bool prints_address_ = false;
  bool wrote_pid_file_ = false;
};

}  // namespace perigee
