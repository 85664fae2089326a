#include "app/reference.h"

#include <algorithm>

#include "base/version.h"
#include "engine/acl/categories.h"
#include "engine/config_rewrite.h"
#include "engine/engine.h"
#include "engine/settings.h"

namespace perigee {
namespace {

std::string table_row(std::initializer_list<std::string> cells) {
  std::string row = "|";
  for (const std::string& cell : cells) {
    row += ' ';
    for (const char c : cell) row += c == '|' ? "\\|" : std::string(1, c);
    row += " |";
  }
  return row + "\n";
}

std::string table_head(std::initializer_list<std::string> titles) {
  std::string rule = "|";
  for (size_t i = 0; i < titles.size(); ++i) rule += "---|";
  return concat(table_row(titles), rule, "\n");
}

std::string as_code(std::string_view text) { return text.empty() ? "" : concat("`", text, "`"); }

// Breaks at spaces, and indents every line.
std::string wrapped(std::string_view text, std::string_view indent) {
  constexpr size_t kWidth = 100;
  std::string lines;
  while (!text.empty()) {
    const size_t room = kWidth - indent.size();
    const size_t end = text.size() <= room ? text.size() : std::min(text.rfind(' ', room), text.size());
    lines += concat(indent, text.substr(0, end), "\n");
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

std::string command_row(const CommandEntry& command) {
  std::string call = to_upper(command.name);
  std::replace(call.begin(), call.end(), '|', ' ');
  std::string categories;
  for (const auto name : category_names(categories_of(command)))
    categories += concat(categories.empty() ? "" : " ", name);
  return table_row({as_code(concat(call, command.syntax.empty() ? "" : " ", command.syntax)),
                    std::string(command.summary), command.is(kNoScript) ? "no" : "yes", categories});
}

std::string command_table(const CommandTable& table, Group group) {
  StringMap<std::string> rows;
  for (const CommandEntry& command : table.all()) {
    const bool is_listed = command.group == group && command.run != nullptr && !command.name.ends_with("|help");
    const bool repeats_parent = command.parent != nullptr && command.parent->summary == command.summary;
    if (is_listed && !repeats_parent) rows.emplace(command.name, command_row(command));
  }
  std::string text = table_head({"Command", "What it does", "From Lua", "ACL categories"});
  for (const auto& [name, row] : rows) text += row;
  return text;
}

std::string shown_default(const Setting& setting) {
  return setting.name == "dir" ? "." : written_value(setting, setting.default_value);
}

std::string shown_names(const Setting& setting) {
  return as_code(setting.name) + (setting.alias.empty() ? "" : ", " + as_code(setting.alias));
}

bool is_honoured(const Setting& setting) { return !setting.is(Setting::kNoEffect | Setting::kUnsupported); }

std::string honoured_settings_table(Settings& settings) {
  std::string text = table_head({"Setting", "Takes", "Default", "CONFIG SET", "Meaning"});
  for (const auto& [name, setting] : settings.all()) {
    if (!is_honoured(setting)) continue;
    text += table_row({shown_names(setting), as_code(setting.value.form), as_code(shown_default(setting)),
                       setting.is(Setting::kFixed) ? "no" : "yes", std::string(setting.summary)});
  }
  return text;
}

std::string unsupported_settings_table(Settings& settings) {
  std::string text = table_head({"Setting", "Only value", "Why, or what to use"});
  for (const auto& [name, setting] : settings.all()) {
    if (!setting.is(Setting::kUnsupported)) continue;
    text += table_row({shown_names(setting), setting.is(Setting::kPerLine) ? "none" : as_code(shown_default(setting)),
                       std::string(setting.summary)});
  }
  return text;
}

std::string idle_settings_table(Settings& settings) {
  StringMap<std::string> names_by_reason;
  for (const auto& [name, setting] : settings.all()) {
    if (!setting.is(Setting::kNoEffect)) continue;
    std::string& names = names_by_reason[std::string(setting.summary)];
    names += concat(names.empty() ? "" : ", ", shown_names(setting));
  }
  std::string text = table_head({"Settings", "Why"});
  for (const auto& [reason, names] : names_by_reason) text += table_row({names, reason});
  return text;
}

constexpr std::string_view kSettingsIntroduction = R"(# Settings

Perigee takes a `redis.conf`, flags, or both. Flags come last and prevail.

```sh
perigee /etc/perigee/perigee.conf --port 7000 --maxmemory 2gb
```

An unknown setting or a wrong value stops start-up, with the file and the line. `include` reads another file, or all
that match a pattern. Sizes take `kb`, `mb` and `gb` (powers of 1024) or `k`, `m` and `g` (powers of 1000). `CONFIG SET`
changes a running server, and `CONFIG REWRITE` saves the changes to the file. `perigee docs settings` writes this page.

)";

}  // namespace

std::string command_reference(Engine& engine) {
  using enum Group;
  constexpr std::pair<Group, std::string_view> kSections[] = {
      {kScripting, "Scripts and functions"},
      {kGeneric, "Keys"},
      {kString, "Strings"},
      {kHash, "Hashes"},
      {kList, "Lists"},
      {kSet, "Sets"},
      {kSortedSet, "Sorted sets"},
      {kStream, "Streams"},
      {kBitmap, "Bitmaps"},
      {kHyperLogLog, "HyperLogLog"},
      {kGeo, "Geo"},
      {Group::kPubSub, "Pub/sub"},
      {kTransactions, "Transactions"},
      {kConnection, "Connections"},
      {kServer, "Server"},
  };
  std::string text = concat("# Commands\n\nThese are the commands of Redis ", kRedisVersion,
                            ", with some later ones and some of Perigee's own. One that has subcommands\nalso has "
                            "`HELP`, and `TEST` exists only in test mode. `perigee docs commands` writes this page.\n");
  for (const auto& [group, title] : kSections)
    text += concat("\n## ", title, "\n\n", command_table(engine.commands, group));
  return text;
}

std::string settings_reference(Engine& engine) {
  Settings& settings = engine.settings();
  return concat(kSettingsIntroduction, honoured_settings_table(settings),
                "\n## Not supported\n\nThese would change Redis's behaviour in a way that Perigee cannot, so any other "
                "value is refused.\n\n",
                unsupported_settings_table(settings),
                "\n## Without effect\n\nThese are accepted, and `CONFIG GET` shows them, but they change nothing.\n\n",
                idle_settings_table(settings));
}

std::string settings_help(Engine& engine) {
  std::string text;
  for (const auto& [name, setting] : engine.settings().all()) {
    if (!is_honoured(setting)) continue;
    const std::string usual = setting.default_value.empty() ? "" : concat(" Default: ", shown_default(setting));
    text += concat("  --", name, " <", setting.value.form, ">\n", wrapped(concat(setting.summary, usual), "      "));
  }
  return text;
}

}  // namespace perigee
