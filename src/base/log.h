#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace spdlog {
class logger;
}

namespace perigee {

enum class LogLevel { kDebug, kVerbose, kNotice, kWarning, kNothing };

// One server's log. It is never registered with spdlog, so a host's own logging is untouched.
class Log {
 public:
  Log();

  // Appends to the file at `path`, or writes to standard output if that is empty. Throws if it cannot be opened.
  void open(const std::string& path);
  void use_standard_error();

  // Control characters are escaped, so that a client's text cannot forge a line.
  void write(LogLevel severity, std::string_view message) const;
  void verbose(std::string_view message) const { write(LogLevel::kVerbose, message); }
  void notice(std::string_view message) const { write(LogLevel::kNotice, message); }
  void warning(std::string_view message) const { write(LogLevel::kWarning, message); }

  LogLevel level = LogLevel::kNotice;

 private:
  void adopt(std::shared_ptr<spdlog::logger> logger);

  std::shared_ptr<spdlog::logger> logger_;
};

}  // namespace perigee
