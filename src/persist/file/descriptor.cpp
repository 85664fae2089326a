#include "persist/file/descriptor.h"

#include <fcntl.h>
#include <unistd.h>

#include <system_error>

#include "base/text.h"

namespace perigee {

void throw_errno(std::string_view action, std::string_view subject) {
  const std::error_code code(errno, std::generic_category());
  throw std::system_error(code, concat("cannot ", action, " ", subject));
}

Descriptor::~Descriptor() {
  if (is_open()) ::close(number_);
}

Pipe Pipe::open() {
  int ends[2];
  if (::pipe2(ends, O_CLOEXEC) != 0) throw_errno("open", "a pipe");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

void DescriptorSink::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = uninterrupted([&] { return ::write(descriptor_.get(), bytes.data(), bytes.size()); });
    if (count < 0) throw_errno("write", "to a pipe");
    bytes.remove_prefix(static_cast<size_t>(count));
  }
}

}  // namespace perigee
