#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "base/function_ref.h"

// Small files that an operator edits: the configuration and the ACL file.
namespace perigee {

// Throws std::system_error, as does the next.
std::string read_text_file(const std::string& path);

// Whole or not at all, even across a crash. It follows a symbolic link, and keeps the file's permissions.
void replace_text_file(const std::string& path, std::string_view text);

struct TextFileError : std::runtime_error {
  TextFileError(size_t number, const char* reason) : std::runtime_error(reason), line(number) {}
  size_t line;
};

// Visits the lines that are neither blank nor comments, without the space around them. Throws TextFileError for text
// that would otherwise be misread.
void for_each_text_line(std::string_view text, FunctionRef<void(size_t number, std::string_view line)> visit);

}  // namespace perigee
