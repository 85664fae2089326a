#include "engine/config_file.h"

#include <glob.h>

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <iterator>

#include "base/scoped.h"
#include "base/text.h"
#include "engine/text_file.h"

namespace perigee {
namespace {

constexpr int kDeepestInclude = 16;
constexpr std::string_view kCommandLine = "the command line";

std::string read_config_text(const std::string& path) {
  if (path == "-") return {std::istreambuf_iterator<char>(std::cin), {}};
  try {
    return read_text_file(path);
  } catch (const std::system_error& error) {
    throw SettingError(concat("cannot read ", path, ": ", error.what()));
  }
}

std::vector<std::string> expand_include(const std::string& pattern) {
  if (pattern.find_first_of("*?[") == std::string::npos) return {pattern};
  glob_t matches{};
  const ScopeExit release([&] { globfree(&matches); });
  glob(pattern.c_str(), 0, nullptr, &matches);
  return {matches.gl_pathv, matches.gl_pathv + matches.gl_pathc};
}

void apply_value(Setting& setting, const Directive& directive) {
  const bool takes_words = setting.is(Setting::kWords | Setting::kAccumulates | Setting::kPerLine);
  if (directive.values.size() != 1 && !takes_words) throw SettingError("it takes exactly one value");
  std::string value;
  for (const auto& word : directive.values)
    value += concat(value.empty() ? "" : " ", setting.is(Setting::kPerLine) ? quote_if_needed(word) : word);
  if (setting.is(Setting::kAccumulates) && setting.given && !value.empty()) value = setting.value.get() + " " + value;
  setting.value.set(value);
  setting.given = true;
}

void apply_directives(Settings& settings, const std::vector<Directive>& directives, int depth) {
  for (const Directive& directive : directives) {
    std::vector<std::pair<std::string, std::string>> included;
    try {
      if (directive.name == "include") {
        if (directive.values.size() != 1) throw SettingError("it takes exactly one value");
        if (depth == kDeepestInclude) throw SettingError("files include each other");
        for (const auto& path : expand_include(directive.values[0]))
          included.emplace_back(path, read_config_text(path));
      } else if (Setting* const setting = settings.find(directive.name)) {
        apply_value(*setting, directive);
      } else {
        throw SettingError("Perigee has no such setting");
      }
    } catch (const SettingError& error) {
      throw SettingError(concat(directive.place, ": ", quote(directive.name), ": ", error.what()));
    }
    for (const auto& [path, text] : included) apply_directives(settings, parse_config(text, path), depth + 1);
  }
}

std::vector<Directive> parse_flags(Settings& settings, std::span<const std::string> arguments) {
  std::vector<Directive> directives;
  bool awaits_value = false;
  for (const std::string& argument : arguments) {
    // A value may itself begin with two dashes, as a password might.
    if (argument.starts_with("--") && (!awaits_value || settings.find(argument.substr(2)) != nullptr)) {
      // "--port 7000" as one argument, and "--port=7000", are the same as two.
      const size_t gap = argument.find_first_of(" =");
      directives.push_back({to_lower(argument.substr(2, gap - 2)), {}, std::string(kCommandLine)});
      awaits_value = gap == std::string::npos;
      if (awaits_value) continue;
      const std::string rest = argument.substr(gap + 1);
      directives.back().values =
          argument[gap] == ' ' ? split_words(rest).value_or(std::vector{rest}) : std::vector{rest};
    } else if (directives.empty()) {
      throw SettingError(concat(kCommandLine, ": ", quote(argument), " is not a flag, and only one file can be given"));
    } else {
      directives.back().values.push_back(argument);
      awaits_value = false;
    }
  }
  // A switch needs no value: --test-mode.
  for (Directive& directive : directives) {
    const Setting* const setting = settings.find(directive.name);
    if (directive.values.empty() && setting != nullptr && setting->value.form == "yes | no") directive.values = {"yes"};
  }
  return directives;
}

}  // namespace

std::vector<Directive> parse_config(std::string_view text, std::string_view file_name) {
  const auto place = [&](size_t number) { return concat(file_name, ", line ", number); };
  std::vector<Directive> directives;
  try {
    for_each_text_line(text, [&](size_t number, std::string_view line) {
      const auto words = split_words(line);
      if (!words) throw TextFileError(number, "unbalanced quotes");
      directives.push_back({to_lower(words->front()), {words->begin() + 1, words->end()}, place(number)});
    });
  } catch (const TextFileError& error) {
    throw SettingError(concat(place(error.line), ": ", error.what()));
  }
  return directives;
}

std::string quote_if_needed(std::string_view word) {
  const auto is_plain = [](char c) { return c > ' ' && c <= '~' && c != '"' && c != '\''; };
  return !word.empty() && std::all_of(word.begin(), word.end(), is_plain) ? std::string(word) : quote(word);
}

std::string quote_words(std::string_view words) {
  std::string line;
  for (const auto word : split(words, ' ')) line += concat(line.empty() ? "" : " ", quote_if_needed(word));
  return line;
}

void load_arguments(Settings& settings, std::span<const std::string> arguments) {
  if (!arguments.empty() && !arguments[0].starts_with("--")) {
    const std::string& path = arguments[0];
    if (path != "-") settings.file = std::filesystem::absolute(path);
    apply_directives(settings, parse_config(read_config_text(path), path == "-" ? "standard input" : path), 0);
    arguments = arguments.subspan(1);
  }
  apply_directives(settings, parse_flags(settings, arguments), 0);
}

}  // namespace perigee
