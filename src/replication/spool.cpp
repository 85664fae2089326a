#include "replication/spool.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "persist/persistence.h"
#include "replication/node.h"

namespace perigee::replication {
namespace {

constexpr std::string_view kSpoolSubject = "the temporary file of a full sync";

Descriptor open_nameless_file(const Node& node) {
  if (!node.persistence.settings().keeps_data()) return Descriptor(::memfd_create("sync", MFD_CLOEXEC));
  std::string path = node.persistence.folder().absolute("temp-sync-XXXXXX");
  Descriptor file(::mkostemp(path.data(), O_CLOEXEC));
  if (file.is_open()) ::unlink(path.c_str());
  return file;
}

}  // namespace

std::shared_ptr<Spool> Spool::open(Node& node) {
  Descriptor file = open_nameless_file(node);
  if (!file.is_open()) throw_errno("create", kSpoolSubject);
  return {new Spool(std::move(file)), [&reclaimer = node.engine.store.reclaimer](Spool* spool) {
            reclaimer.reclaim(std::shared_ptr<Spool>(spool), 0);
          }};
}

void Spool::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = uninterrupted([&] { return ::write(file_.get(), bytes.data(), bytes.size()); });
    if (count < 0) throw_errno("write", kSpoolSubject);
    bytes.remove_prefix(static_cast<size_t>(count));
  }
}

uint64_t Spool::size() const {
  struct stat status {};
  if (::fstat(file_.get(), &status) != 0) throw_errno("measure", kSpoolSubject);
  return static_cast<uint64_t>(status.st_size);
}

void Spool::read(uint64_t offset, std::span<char> bytes) {
  while (!bytes.empty()) {
    const ssize_t count =
        uninterrupted([&] { return ::pread(file_.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset)); });
    if (count <= 0) throw_errno("read", kSpoolSubject);
    bytes = bytes.subspan(static_cast<size_t>(count));
    offset += static_cast<uint64_t>(count);
  }
}

}  // namespace perigee::replication
