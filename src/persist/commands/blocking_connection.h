#pragma once

#include <string>
#include <string_view>

#include "base/buffer.h"
#include "persist/file/descriptor.h"

namespace perigee {

// A TCP connection for MIGRATE, which is atomic because the whole server waits for it. Each wait is limited to the
// time-out. Failures throw CommandError, with Redis's IOERR.
class BlockingConnection {
 public:
  BlockingConnection(const std::string& host, const std::string& port, int timeout_ms);

  void send(std::string_view bytes);
  // A reply of one line, with its type byte and without its line end.
  std::string receive_line();

 private:
  bool becomes_ready(short events) const;

  Descriptor socket_;
  int timeout_ms_;
  Buffer input_;
};

}  // namespace perigee
