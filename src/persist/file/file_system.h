#pragma once

// All that persistence asks of the disk, behind an interface so that tests can fail any step and lose what was not
// synced. Paths are relative to the data folder, which is itself ".". Failures throw std::system_error.

#include <memory>
#include <string>
#include <vector>

#include "persist/file/byte_stream.h"

namespace perigee {

class File : public ByteSource, public ByteSink {
 public:
  virtual ~File() = default;

  // Appends at least one byte, and says how many.
  virtual size_t write_some(std::string_view bytes) = 0;
  void write(std::string_view bytes) override {
    while (!bytes.empty()) bytes.remove_prefix(write_some(bytes));
  }
  virtual void truncate(uint64_t size) = 0;

  // What has been written will survive a loss of power. Another thread may call this while writes go on.
  virtual void sync() = 0;
};

class FileSystem {
 public:
  enum class Mode {
    kRead,
    kAppend,
    kCreate,  // replaces any file of that name
    kStream,  // kCreate, for a file written in one go: it trickles to the disk, so that the final sync is short
  };

  virtual ~FileSystem() = default;

  virtual std::unique_ptr<File> open(const std::string& path, Mode mode) = 0;
  virtual bool exists(const std::string& path) = 0;
  // The names in a folder; none if it does not exist.
  virtual std::vector<std::string> list(const std::string& folder) = 0;

  // These three, and the creation of a file, survive a loss of power only after sync_folder().
  virtual void make_folder(const std::string& path) = 0;
  virtual void rename(const std::string& from, const std::string& to) = 0;
  virtual void remove(const std::string& path) = 0;
  virtual void sync_folder(const std::string& path) = 0;

  // Takes the data folder until unlock(), or the end of the process. False if another server has it.
  virtual bool try_lock() = 0;
  virtual void unlock() = 0;
};

// The real one. `root` is read at each use.
std::unique_ptr<FileSystem> make_disk_file_system(const std::string& root);

}  // namespace perigee
