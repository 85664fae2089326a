#include "support/simulated_disk.h"

#include <system_error>

#include "persist/persistence.h"

namespace perigee::test {
namespace {

std::string folder_of(const std::string& path) {
  return path.find('/') == std::string::npos ? "." : path.substr(0, path.find('/'));
}

}  // namespace

class SimulatedDisk::MountedFile final : public File {
 public:
  MountedFile(SimulatedDisk& disk, std::string path, std::shared_ptr<Node> node)
      : disk_(disk), path_(std::move(path)), node_(std::move(node)) {}

  uint64_t size() const override {
    const std::lock_guard lock(disk_.mutex_);
    return node_->bytes.size();
  }

  void read(uint64_t offset, std::span<char> bytes) override {
    const std::lock_guard lock(disk_.mutex_);
    node_->bytes.copy(bytes.data(), bytes.size(), offset);
  }

  // Every other write to an increment of the log takes only half.
  size_t write_some(std::string_view bytes) override {
    const std::lock_guard lock(disk_.mutex_);
    disk_.step("write " + path_);
    takes_half_ = !takes_half_ && path_.ends_with(".incr.aof");
    if (takes_half_) bytes = bytes.substr(0, bytes.size() / 2 + 1);
    node_->bytes += bytes;
    return bytes.size();
  }

  void truncate(uint64_t size) override {
    const std::lock_guard lock(disk_.mutex_);
    disk_.step("truncate " + path_);
    node_->bytes.resize(size);
  }

  void sync() override {
    const std::lock_guard lock(disk_.mutex_);
    std::string& synced = node_->synced;
    try {
      disk_.step("sync " + path_);
    } catch (const std::system_error&) {
      synced.resize(node_->bytes.size(), '\0');
      throw;
    }
    synced.resize(std::min(synced.size(), node_->bytes.size()));
    synced += node_->bytes.substr(synced.size());
  }

 private:
  SimulatedDisk& disk_;
  std::string path_;
  std::shared_ptr<Node> node_;
  bool takes_half_ = false;
};

// Only the executor's thread looks at names, but any may take an image.
class SimulatedDisk::Mount final : public FileSystem {
 public:
  explicit Mount(SimulatedDisk& disk) : disk_(disk), names_(disk.names_) {}

  std::unique_ptr<File> open(const std::string& path, Mode mode) override {
    if (mode == Mode::kCreate || mode == Mode::kStream) {
      change("create " + path, [&] { names_[path] = std::make_shared<Node>(); });
    }
    if (!exists(path)) throw std::system_error(std::make_error_code(std::errc::no_such_file_or_directory), path);
    return std::make_unique<MountedFile>(disk_, path, names_.at(path));
  }

  bool exists(const std::string& path) override { return names_.contains(path); }

  std::vector<std::string> list(const std::string& folder) override {
    std::vector<std::string> names;
    for (const auto& [path, node] : names_) {
      if (folder_of(path) == folder) names.push_back(path.substr(path.find('/') + 1));
    }
    return names;
  }

  void make_folder(const std::string& path) override {
    change("create " + path, [&] { names_[path]; });
  }

  void rename(const std::string& from, const std::string& to) override {
    change("rename " + to, [&] { names_[to] = names_.extract(from).mapped(); });
  }

  void remove(const std::string& path) override {
    change("remove " + path, [&] { names_.erase(path); });
  }

  void sync_folder(const std::string& folder) override {
    change("sync " + folder, [&] {
      std::erase_if(disk_.synced_names_, [&](const auto& name) { return folder_of(name.first) == folder; });
      for (const auto& name : names_) {
        if (folder_of(name.first) == folder) disk_.synced_names_.insert(name);
      }
    });
  }

  bool try_lock() override { return true; }
  void unlock() override {}

 private:
  void change(const std::string& description, FunctionRef<void()> action) {
    const std::lock_guard lock(disk_.mutex_);
    disk_.step(description);
    action();
  }

  SimulatedDisk& disk_;
  Names& names_;
};

SimulatedDisk::SimulatedDisk(const Image& image) {
  for (const auto& [path, bytes] : image) {
    names_[path] = std::make_shared<Node>(Node{bytes, bytes});
    if (folder_of(path) != ".") names_[folder_of(path)];
  }
  synced_names_ = names_;
}

std::unique_ptr<TestEngine> SimulatedDisk::boot(std::vector<std::string> flags) {
  flags.insert(flags.end(), {"--dir", "/"});
  return std::make_unique<TestEngine>(flags, nullptr, [this](Core& core) {
    // So that the same steps leave the same bytes.
    core.engine().identity.run_id = concat("boot", ++boots_, "x");
    core.persistence().folder().use_files(std::make_unique<Mount>(*this));
  });
}

SimulatedDisk::Image SimulatedDisk::after_kill() const {
  const std::lock_guard lock(mutex_);
  Image image;
  for (const auto& [path, node] : names_) {
    if (node) image[path] = node->bytes;
  }
  return image;
}

SimulatedDisk::Image SimulatedDisk::after_power_loss() const {
  const std::lock_guard lock(mutex_);
  Image image;
  for (const auto& [path, node] : synced_names_) {
    if (node && (folder_of(path) == "." || synced_names_.contains(folder_of(path)))) image[path] = node->synced;
  }
  return image;
}

void SimulatedDisk::fail_when(std::function<bool(const std::string&)> fails) {
  const std::lock_guard lock(mutex_);
  fails_ = std::move(fails);
}

void SimulatedDisk::step(const std::string& description) const {
  if (fails_ && fails_(description)) throw std::system_error(std::make_error_code(std::errc::io_error), description);
}

}  // namespace perigee::test
