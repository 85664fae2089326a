#pragma once

#include <initializer_list>
#include <span>
#include <string_view>
#include <vector>

namespace perigee {

// A command and its arguments, as views into a read buffer or into Lua's strings.
using Argv = std::span<const std::string_view>;

inline Argv as_argv(std::initializer_list<std::string_view> words) { return {words.begin(), words.size()}; }

// A copy of an Argv, for a command that runs later.
class OwnedArgv {
 public:
  OwnedArgv() = default;
  explicit OwnedArgv(Argv argv);
  OwnedArgv(OwnedArgv&&) noexcept = default;
  OwnedArgv& operator=(OwnedArgv&&) noexcept = default;

  Argv view() const { return views_; }
  size_t bytes() const { return bytes_.size() + views_.size() * sizeof(std::string_view); }

 private:
  std::vector<char> bytes_;
  std::vector<std::string_view> views_;
};

}  // namespace perigee
