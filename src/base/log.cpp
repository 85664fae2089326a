#include "base/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/basic_file_sink.h>
#include <spdlog/sinks/stdout_sinks.h>

#include "base/text.h"

namespace perigee {

Log::Log() { open(""); }

void Log::open(const std::string& path) {
  spdlog::sink_ptr sink = std::make_shared<spdlog::sinks::stdout_sink_mt>();
  if (!path.empty()) sink = std::make_shared<spdlog::sinks::basic_file_sink_mt>(path);
  adopt(std::make_shared<spdlog::logger>("perigee", sink));
}

void Log::use_standard_error() {
  adopt(std::make_shared<spdlog::logger>("perigee", std::make_shared<spdlog::sinks::stderr_sink_mt>()));
}

void Log::adopt(std::shared_ptr<spdlog::logger> logger) {
  logger_ = std::move(logger);
  logger_->set_pattern("%P %Y-%m-%d %H:%M:%S.%e %v");
  logger_->flush_on(spdlog::level::info);
}

void Log::write(LogLevel severity, std::string_view message) const {
  if (severity < level) return;
  constexpr std::string_view kMarkers = ".-*#";
  std::string line = {kMarkers[static_cast<size_t>(severity)], ' '};
  for (const char c : message) {
    if (static_cast<unsigned char>(c) < ' ' || c == '\x7f') {
      line += "\\x" + to_hex({&c, 1});
    } else {
      line += c;
    }
  }
  logger_->log(spdlog::level::info, spdlog::string_view_t(line));
}

}  // namespace perigee
