#include <cstdio>
#include <exception>
#include <stdexcept>
#include <string>
#include <vector>

#include "app/process.h"
#include "app/reference.h"
#include "app/test_command.h"
#include "base/version.h"
#include "engine/config_file.h"
#include "server/instance.h"

namespace perigee {
namespace {

int print(const std::string& text) { return std::fputs(text.c_str(), stdout) >= 0 ? 0 : 1; }

constexpr std::string_view kUsage =
    R"(Usage: perigee [file] [--setting value ...]   Run a server. The file is a redis.conf.
       perigee test [option ...] [path ...]   Run tests of Lua scripts. See perigee test --help.
       perigee docs <commands | settings>     Print a reference in Markdown.
       perigee --version | --help

Settings, apart from those of Redis that have no effect here:
)";

std::string reference_page(Engine& engine, const std::vector<std::string>& arguments) {
  const std::string page = arguments.size() == 2 ? arguments[1] : "";
  if (page == "settings") return settings_reference(engine);
  if (page != "commands") throw std::runtime_error("docs takes one word: commands or settings");
  // Starting in test mode adds its commands, and touches no file.
  engine.identity.test_mode = true;
  engine.log.level = LogLevel::kNothing;
  engine.start();
  return command_reference(engine);
}

int run_program(const std::vector<std::string>& arguments) {
  const std::string first = arguments.empty() ? "" : arguments[0];
  if (first == "--version" || first == "-v") return print(concat("Perigee ", perigee_version(), "\n"));
  if (first == "test") return run_test_command(std::span(arguments).subspan(1));

  Instance instance;
  Process& process = instance.core().emplace<Process>(instance);
  if (first == "--help" || first == "-h") return print(concat(kUsage, settings_help(instance.engine())));
  if (first == "docs") return print(reference_page(instance.engine(), arguments));
  load_arguments(instance.engine().settings(), arguments);
  process.prepare();
  instance.start();
  instance.handle_signals();
  process.announce();
  instance.run();
  return 0;
}

}  // namespace
}  // namespace perigee

int main(int argc, char** argv) {
  try {
    return perigee::run_program({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "perigee: %s\n", error.what());
    return 1;
  }
}
