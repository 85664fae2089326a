#pragma once

#include <string>
#include <string_view>

// Small files that an operator edits: the configuration and the ACL file. Both functions throw std::system_error.
namespace perigee {

std::string read_text_file(const std::string& path);

// Whole or not at all, even across a crash. It follows a symbolic link, and keeps the file's permissions.
void replace_text_file(const std::string& path, std::string_view text);

}  // namespace perigee
