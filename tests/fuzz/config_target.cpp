#include <algorithm>

#include "base/text.h"
#include "engine/config_file.h"
#include "fuzz/targets.h"

namespace perigee::test {
namespace {

// What was read, written again as Windows would save it, reads the same.
void check_as_config_file(std::string_view text) {
  const std::vector<Directive> directives = parse_config(text, "fuzzed.conf");
  std::string rewritten = "\xef\xbb\xbf";
  for (const Directive& directive : directives) {
    rewritten += quote(directive.name);
    for (const std::string& value : directive.values) rewritten += " " + quote(value);
    rewritten += "\r\n";
  }
  const std::vector<Directive> again = parse_config(rewritten, "rewritten.conf");
  const auto same = [](const Directive& a, const Directive& b) { return a.name == b.name && a.values == b.values; };
  require_property(std::equal(directives.begin(), directives.end(), again.begin(), again.end(), same), rewritten);
}

// Each line is one argument, for a table that has one setting of each kind.
void check_as_flags(std::string_view text) {
  // A file name or an include would make it read whatever path the fuzzer spells.
  if (!text.starts_with("--") || to_lower(text).find("include") != std::string::npos) return;
  bool flag = false;
  int64_t port = 0;
  int64_t memory = 0;
  size_t level = 0;
  std::string name;
  std::string save;
  Settings settings;
  settings.add({.name = "flag", .value = bind_flag(flag)});
  settings.add({.name = "port", .value = bind_integer(port, 0, 65535)});
  settings.add({.name = "memory", .value = bind_bytes(memory, 0), .alias = "size"});
  settings.add({.name = "level", .value = bind_enum(level, {"low", "high"})});
  settings.add({.name = "name", .value = bind_text(name)});
  settings.add({.name = "save", .value = bind_text(save), .flags = Setting::kAccumulates});
  const std::vector<std::string_view> lines = split(text, '\n');
  load_arguments(settings, std::vector<std::string>(lines.begin(), lines.end()));
  require_property(port >= 0 && port <= 65535 && memory >= 0 && level <= 1, "a value out of range was taken");
}

}  // namespace

// Any text, as a file or as flags, is either understood or refused with a SettingError that says where.
void fuzz_config(std::string_view input) {
  for (const auto check : {check_as_config_file, check_as_flags}) {
    try {
      check(input);
    } catch (const SettingError& error) {
      const std::string_view message = error.what();
      require_property(message.starts_with("fuzzed.conf") || message.starts_with("the command line"), message);
    }
  }
}

}  // namespace perigee::test
