#include "script/shebang.h"

#include <algorithm>
#include <cctype>

#include "base/errors.h"

namespace perigee::script {
namespace {

constexpr std::string_view kShebang = "#!";
constexpr std::string_view kNameOption = "name=";
constexpr std::string_view kFlagsOption = "flags=";
constexpr size_t kLongestScriptName = 80;

std::string_view first_line_of_text(std::string_view code) {
  const auto skip_space = [&] { code.remove_prefix(std::min(code.size(), code.find_first_not_of(" \t\r\n"))); };
  skip_space();
  // Whole libraries of scripts open with this line.
  if (code.starts_with("--[[\n") || code.starts_with("--[[\r")) {
    code.remove_prefix(4);
    skip_space();
  }
  size_t length = std::min(code.size(), kLongestScriptName);
  // Not in the middle of a UTF-8 character.
  while (length > 0 && length < code.size() && (code[length] & 0xC0) == 0x80) --length;
  code = code.substr(0, length);
  return code.substr(0, code.find_first_of("\r\n"));
}

ProgramFlags parse_shebang_flags(std::string_view list) {
  ProgramFlags flags = 0;
  if (list.empty()) return flags;
  for (const std::string_view name : split(list, ',')) {
    const auto flag = parse_program_flag(name);
    if (!flag) fail("ERR Unexpected flag in script shebang: ", name);
    flags |= *flag;
  }
  return flags;
}

}  // namespace

Header parse_script_header(std::string_view source) {
  source = without_byte_order_mark(source);
  if (!source.starts_with(kShebang)) return {kUndeclared, std::string(first_line_of_text(source)), source};

  const size_t line_end = source.find('\n');
  if (line_end == std::string_view::npos) fail("ERR Invalid script shebang");
  const auto words = split_words(source.substr(0, line_end));
  if (!words) fail("ERR Invalid engine in script shebang");
  if (words->front() != "#!lua") fail("ERR Unexpected engine in script shebang: ", words->front());

  Header header{.code = source.substr(line_end)};
  for (const std::string_view word : std::span(*words).subspan(1)) {
    if (word.starts_with(kFlagsOption)) {
      header.flags |= parse_shebang_flags(word.substr(kFlagsOption.size()));
    } else if (word.starts_with(kNameOption)) {
      header.name = first_line_of_text(word.substr(kNameOption.size()));
    } else {
      fail("ERR Unknown lua shebang option: ", word);
    }
  }
  header.name_is_declared = !header.name.empty();
  if (header.name.empty()) header.name = first_line_of_text(header.code);
  return header;
}

Header parse_library_header(std::string_view source) {
  source = without_byte_order_mark(source);
  if (!source.starts_with(kShebang)) fail("ERR Missing library metadata");
  const size_t line_end = source.find('\n');
  const auto words = line_end != std::string_view::npos ? split_words(source.substr(0, line_end)) : std::nullopt;
  if (!words) fail("ERR Invalid library metadata");

  std::optional<std::string_view> name;
  for (const std::string_view word : std::span(*words).subspan(1)) {
    if (!equals_ignoring_case(word.substr(0, kNameOption.size()), kNameOption)) {
      fail("ERR Invalid metadata value given: ", word);
    }
    if (name) fail("ERR Invalid metadata value, name argument was given multiple times");
    name = word.substr(kNameOption.size());
  }
  if (!name) fail("ERR Library name was not given");
  check_library_name(*name);
  const std::string_view engine = std::string_view(words->front()).substr(kShebang.size());
  if (!equals_ignoring_case(engine, "lua")) fail("ERR Engine '", engine, "' not found");
  return {.name = std::string(*name), .code = source.substr(line_end)};
}

void check_library_name(std::string_view name) {
  const auto is_allowed = [](unsigned char c) { return c == '_' || (c < 0x80 && std::isalnum(c) != 0); };
  if (name.empty() || !std::all_of(name.begin(), name.end(), is_allowed)) {
    fail(
        "ERR Library names can only contain letters, numbers, or underscores(_) and must be at least one character "
        "long");
  }
}

}  // namespace perigee::script
