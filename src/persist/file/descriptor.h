#pragma once

#include <cerrno>
#include <string_view>
#include <utility>

#include "persist/file/byte_stream.h"

namespace perigee {

// Throws std::system_error for errno, with a message such as "cannot write dump.rdb: No space left on device".
[[noreturn]] void throw_errno(std::string_view action, std::string_view subject);

// Owns a POSIX file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }
  bool is_open() const { return number_ >= 0; }
  int release() { return std::exchange(number_, -1); }

 private:
  int number_ = -1;
};

struct Pipe {
  // Both ends block.
  static Pipe open();

  Descriptor reader;
  Descriptor writer;
};

// Writes to a descriptor that blocks, such as a pipe's.
class DescriptorSink final : public ByteSink {
 public:
  explicit DescriptorSink(const Descriptor& descriptor) : descriptor_(descriptor) {}
  void write(std::string_view bytes) override;

 private:
  const Descriptor& descriptor_;
};

// Repeats a system call that a signal has interrupted.
auto uninterrupted(const auto& call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

}  // namespace perigee
