#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace perigee {

// The server's scripts and function libraries as text, for those who store them but know nothing of Lua. Changes made
// here do not reach the feed. They throw CommandError for code that does not load, and then change nothing.
class ScriptCatalog {
 public:
  // What to do about libraries that are already there, as in FUNCTION RESTORE.
  enum class Policy { kAppend, kReplace, kFlush };

  // The source of each function library.
  virtual std::vector<std::string_view> libraries() const = 0;
  virtual void restore_libraries(std::span<const std::string> sources, Policy policy) = 0;

  // The scripts that must outlive a restart: those loaded by SCRIPT LOAD, or ever called by digest.
  virtual std::vector<std::string_view> kept_scripts() const = 0;
  virtual void restore_script(std::string_view source) = 0;

 protected:
  ~ScriptCatalog() = default;
};

}  // namespace perigee
