#include "engine/text_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <system_error>

#include "base/scoped.h"

namespace perigee {
namespace {

template <typename Result>
Result checked_file_call(Result result) {
  if (result < 0) throw std::system_error(errno, std::generic_category());
  return result;
}

}  // namespace

std::string read_text_file(const std::string& path) {
  const int file = checked_file_call(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  const ScopeExit release([file] { close(file); });
  std::string text;
  char chunk[16 * 1024];
  while (const auto count = checked_file_call(read(file, chunk, sizeof(chunk))))
    text.append(chunk, static_cast<size_t>(count));
  return text;
}

void replace_text_file(const std::string& path, std::string_view text) {
  const auto target = std::filesystem::weakly_canonical(std::filesystem::absolute(path));
  std::string temporary = target.string() + ".XXXXXX";
  const int file = checked_file_call(mkostemp(temporary.data(), O_CLOEXEC));
  const ScopeExit release([&] {
    close(file);
    unlink(temporary.c_str());
  });
  if (struct stat old{}; stat(target.c_str(), &old) == 0) checked_file_call(fchmod(file, old.st_mode & 07777));
  while (!text.empty())
    text.remove_prefix(static_cast<size_t>(checked_file_call(write(file, text.data(), text.size()))));
  checked_file_call(fsync(file));
  checked_file_call(rename(temporary.c_str(), target.c_str()));

  const int folder = checked_file_call(open(target.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  const ScopeExit release_folder([folder] { close(folder); });
  checked_file_call(fsync(folder));
}

}  // namespace perigee
