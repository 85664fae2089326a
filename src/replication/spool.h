#pragma once

#include <memory>

#include "persist/file/descriptor.h"

namespace perigee::replication {

struct Node;

// A file without a name, for a snapshot on its way to or from another server. It lies in the data folder of a server
// that keeps data, and in memory otherwise. Failures throw std::system_error.
class Spool final : public ByteSink, public ByteSource {
 public:
  // Closing a large file takes long, so the last owner leaves that to the store's reclaimer.
  static std::shared_ptr<Spool> open(Node& node);

  explicit Spool(Descriptor file) : file_(std::move(file)) {}

  int descriptor() const { return file_.get(); }

  void write(std::string_view bytes) override;
  uint64_t size() const override;
  void read(uint64_t offset, std::span<char> bytes) override;

 private:
  Descriptor file_;
};

}  // namespace perigee::replication
