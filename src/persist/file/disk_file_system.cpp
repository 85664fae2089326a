#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "base/text.h"
#include "persist/file/descriptor.h"
#include "persist/file/file_system.h"

namespace perigee {
namespace {

class DiskFile final : public File {
 public:
  DiskFile(Descriptor descriptor, std::string path, bool trickles)
      : descriptor_(std::move(descriptor)), path_(std::move(path)), trickles_(trickles) {}

  uint64_t size() const override {
    struct stat status {};
    if (::fstat(descriptor_.get(), &status) != 0) throw_errno("examine", path_);
    return static_cast<uint64_t>(status.st_size);
  }

  void read(uint64_t offset, std::span<char> bytes) override {
    while (!bytes.empty()) {
      const ssize_t count = uninterrupted(
          [&] { return ::pread(descriptor_.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset)); });
      if (count == 0) errno = ENODATA;
      if (count <= 0) throw_errno("read", path_);
      offset += static_cast<uint64_t>(count);
      bytes = bytes.subspan(static_cast<size_t>(count));
    }
  }

  size_t write_some(std::string_view bytes) override {
    const ssize_t count = uninterrupted([&] { return ::write(descriptor_.get(), bytes.data(), bytes.size()); });
    if (count < 0) throw_errno("write", path_);
    if (trickles_) trickle(count);
    return static_cast<size_t>(count);
  }

  void truncate(uint64_t size) override {
    if (::ftruncate(descriptor_.get(), static_cast<off_t>(size)) != 0) throw_errno("truncate", path_);
  }

  void sync() override {
    if (uninterrupted([&] { return ::fdatasync(descriptor_.get()); }) != 0) throw_errno("sync", path_);
  }

 private:
  // Starts the disk on each stretch without waiting for it. Any failure shows at sync().
  void trickle(off_t added) {
    constexpr off_t kStretch = 4 << 20;
    unstarted_ += added;
    if (unstarted_ < kStretch) return;
    ::sync_file_range(descriptor_.get(), started_, unstarted_, SYNC_FILE_RANGE_WRITE);
    started_ += std::exchange(unstarted_, 0);
  }

  Descriptor descriptor_;
  std::string path_;
  bool trickles_;
  off_t started_ = 0;
  off_t unstarted_ = 0;
};

class DiskFileSystem final : public FileSystem {
 public:
  explicit DiskFileSystem(const std::string& root) : root_(root) {}

  std::unique_ptr<File> open(const std::string& path, Mode mode) override {
    int flags = mode == Mode::kRead ? O_RDONLY : O_RDWR | O_APPEND;
    if (mode == Mode::kCreate || mode == Mode::kStream) {
      // Never through a link that was left under this name.
      ::unlink(absolute(path).c_str());
      flags |= O_CREAT | O_EXCL;
    }
    return std::make_unique<DiskFile>(open_descriptor(path, flags), absolute(path), mode == Mode::kStream);
  }

  bool exists(const std::string& path) override {
    // A link that leads nowhere counts: its data may be on a disk that is not mounted.
    struct stat status {};
    if (::lstat(absolute(path).c_str(), &status) == 0) return true;
    if (errno != ENOENT) throw_errno("examine", absolute(path));
    return false;
  }

  std::vector<std::string> list(const std::string& folder) override {
    std::vector<std::string> names;
    if (!exists(folder)) return names;
    for (const auto& item : std::filesystem::directory_iterator(absolute(folder))) {
      names.push_back(item.path().filename());
    }
    return names;
  }

  void make_folder(const std::string& path) override {
    if (::mkdir(absolute(path).c_str(), 0755) != 0 && errno != EEXIST) throw_errno("create", absolute(path));
  }

  void rename(const std::string& from, const std::string& to) override {
    if (::rename(absolute(from).c_str(), absolute(to).c_str()) != 0) throw_errno("rename a file to", absolute(to));
  }

  void remove(const std::string& path) override {
    if (::unlink(absolute(path).c_str()) != 0 && errno != ENOENT) throw_errno("remove", absolute(path));
  }

  void sync_folder(const std::string& path) override {
    // Some file systems cannot sync a folder, and have no need to.
    if (::fsync(open_descriptor(path, O_RDONLY | O_DIRECTORY).get()) != 0 && errno != EINVAL) {
      throw_errno("sync", absolute(path));
    }
  }

  // The lock is on the folder itself, so there is no file to go stale. A file system without locks refuses nobody.
  bool try_lock() override {
    if (lock_.is_open()) return true;
    Descriptor folder = open_descriptor(".", O_RDONLY | O_DIRECTORY);
    if (::flock(folder.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return false;
    lock_ = std::move(folder);
    return true;
  }

  void unlock() override { lock_ = Descriptor(); }

 private:
  std::string absolute(const std::string& path) const { return path == "." ? root_ : concat(root_, "/", path); }

  Descriptor open_descriptor(const std::string& path, int flags) const {
    const std::string full = absolute(path);
    Descriptor descriptor(uninterrupted([&] { return ::open(full.c_str(), flags | O_CLOEXEC, 0644); }));
    if (!descriptor.is_open()) throw_errno((flags & O_CREAT) != 0 ? "create" : "open", full);
    return descriptor;
  }

  const std::string& root_;
  Descriptor lock_;
};

}  // namespace

std::unique_ptr<FileSystem> make_disk_file_system(const std::string& root) {
  return std::make_unique<DiskFileSystem>(root);
}

}  // namespace perigee
