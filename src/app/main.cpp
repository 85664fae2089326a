#include <cstdio>
#include <exception>
#include <string>
#include <vector>

#include "app/process.h"
#include "base/version.h"
#include "engine/config_file.h"
#include "server/instance.h"

namespace perigee {
namespace {

int print(const std::string& text) { return std::fputs(text.c_str(), stdout) >= 0 ? 0 : 1; }

int run_program(const std::vector<std::string>& arguments) {
  const std::string first = arguments.empty() ? "" : arguments[0];
  if (first == "--version" || first == "-v") return print(concat("Perigee ", perigee_version(), "\n"));

  Instance instance;
  Process& process = instance.core().emplace<Process>(instance);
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
