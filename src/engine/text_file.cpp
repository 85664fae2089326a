#include "engine/text_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <system_error>

#include "base/scoped.h"
#include "base/text.h"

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

void for_each_text_line(std::string_view text, FunctionRef<void(size_t number, std::string_view line)> visit) {
  constexpr std::string_view kSpace = " \t\r\v\f";
  size_t number = 0;
  for (std::string_view line : split(without_byte_order_mark(text), '\n')) {
    ++number;
    line.remove_prefix(std::min(line.find_first_not_of(kSpace), line.size()));
    line = line.substr(0, line.find_last_not_of(kSpace) + 1);
    if (line.find('\0') != std::string_view::npos)
      throw TextFileError(number, "it holds zero bytes: if the file is UTF-16, save it as UTF-8");
    if (line.find('\r') != std::string_view::npos)
      throw TextFileError(number, "lines end in a bare carriage return: save the file with LF or CRLF");
    if (!line.empty() && line[0] != '#') visit(number, line);
  }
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
