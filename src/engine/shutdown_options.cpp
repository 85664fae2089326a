#include "engine/shutdown_options.h"

#include <csignal>
#include <memory>

#include "base/text.h"
#include "engine/settings.h"

namespace perigee {
namespace {

ShutdownRequest parse_shutdown_setting(std::string_view words) {
  ShutdownRequest request;
  for (const auto word : split(words, ' ')) {
    if (!equals_ignoring_case(word, "default") && !add_shutdown_option(request, word))
      throw SettingError("argument(s) must be default, or save or nosave with any of now and force");
  }
  return request;
}

Binding bind_shutdown_options() {
  const auto words = std::make_shared<std::string>("default");
  const auto set = [words](std::string_view text) {
    parse_shutdown_setting(text);
    *words = to_lower(text);
  };
  return {[words] { return *words; }, set, "default | [save | nosave] [now] [force]"};
}

}  // namespace

bool add_shutdown_option(ShutdownRequest& request, std::string_view word) {
  const std::string option = to_lower(word);
  if (option == "now") {
    request.now = true;
  } else if (option == "force") {
    request.force = true;
  } else if ((option == "save" && request.save != false) || (option == "nosave" && request.save != true)) {
    request.save = option == "save";
  } else {
    return false;
  }
  return true;
}

void add_shutdown_settings(Settings& settings) {
  settings.add({"shutdown-on-sigint", bind_shutdown_options(), "The options of SHUTDOWN for SIGINT.", Setting::kWords});
  settings.add(
      {"shutdown-on-sigterm", bind_shutdown_options(), "The options of SHUTDOWN for SIGTERM.", Setting::kWords});
}

ShutdownRequest shutdown_for_signal(Settings& settings, int signal) {
  return parse_shutdown_setting(
      settings.find(signal == SIGINT ? "shutdown-on-sigint" : "shutdown-on-sigterm")->value.get());
}

}  // namespace perigee
