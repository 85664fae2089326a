#include <algorithm>
#include <system_error>

#include "base/glob.h"
#include "commands/server/server_commands.h"
#include "engine/acl/acl.h"
#include "engine/config_rewrite.h"
#include "engine/metrics.h"
#include "engine/settings.h"
#include "engine/text_file.h"

namespace perigee {
namespace {

Setting* find_for_client(Settings& settings, std::string_view name) {
  Setting* const setting = settings.find(name);
  return setting != nullptr && !setting->is(Setting::kPerLine) ? setting : nullptr;
}

void config_get(Context& ctx, Args args) {
  Settings& settings = ctx.engine.settings();
  // By the name in lower case: the name to show, which for one that was spelt out is the client's.
  StringMap<std::string_view> names;
  for (const auto given : args.rest()) {
    const std::string pattern = to_lower(given);
    if (find_for_client(settings, pattern) != nullptr) {
      names.emplace(pattern, given);
      continue;
    }
    for (const auto& [key, setting] : settings.all()) {
      for (const auto name : {setting.name, setting.alias}) {
        if (!name.empty() && !setting.is(Setting::kPerLine) && glob_matches(pattern, name)) names.emplace(name, name);
      }
    }
  }
  ctx.reply.map(names.size());
  for (const auto& [key, shown] : names) ctx.reply.field(shown, settings.find(key)->value.get());
}

struct SettingChange {
  Setting* setting;
  std::string_view name;  // as the client gave it
  std::string_view value;
  std::string old_value;

  bool is_new() const { return setting->value.get() != old_value; }
  void apply() const {
    if (setting->apply) setting->apply();
  }
};

[[noreturn]] void fail_setting(std::string_view name, std::string_view reason) {
  fail("ERR CONFIG SET failed (possibly related to argument '", name, "') - ", reason);
}

std::vector<SettingChange> parse_setting_changes(Settings& settings, Args args) {
  if (args.remaining() % 2 != 0) fail(errors::kSyntax);
  std::vector<SettingChange> changes;
  while (!args.done()) {
    const auto name = args.next();
    Setting* const setting = find_for_client(settings, name);
    if (setting == nullptr) fail("ERR Unknown option or number of arguments for CONFIG SET - '", name, "'");
    if (setting->is(Setting::kFixed)) fail_setting(name, "can't set immutable config");
    if (std::any_of(changes.begin(), changes.end(), [&](const auto& change) { return change.setting == setting; }))
      fail_setting(name, "duplicate parameter");
    changes.push_back({setting, name, args.next(), setting->value.get()});
  }
  return changes;
}

// `applied` is how many of them, from the first, may have been put into effect.
void restore_settings(const Log& log, std::span<const SettingChange> changes, size_t applied) {
  const auto attempt = [&](const SettingChange& change, const auto& step) {
    try {
      step();
    } catch (const SettingError& error) {
      log.warning(concat("Cannot put ", change.setting->name, " back after a failed CONFIG SET: ", error.what()));
    }
  };
  for (const SettingChange& change : changes) {
    if (change.is_new()) attempt(change, [&] { change.setting->value.set(change.old_value); });
  }
  for (const SettingChange& change : changes.first(applied)) attempt(change, [&] { change.apply(); });
}

// All are stored before any is applied, so that settings which depend on each other can change together.
void config_set(Context& ctx, Args args) {
  auto changes = parse_setting_changes(ctx.engine.settings(), args);
  const auto run_each = [&](bool applies, const auto& step) {
    for (size_t i = 0; i < changes.size(); ++i) {
      try {
        step(changes[i]);
      } catch (const SettingError& error) {
        restore_settings(ctx.engine.log, changes, applies ? i + 1 : 0);
        fail_setting(changes[i].name, error.what());
      }
    }
  };
  run_each(false, [](const SettingChange& change) { change.setting->value.set(change.value); });
  // Applying the old value would not undo these, so they wait until nothing else can fail.
  const auto is_ordinary = [](const SettingChange& change) { return !change.setting->is(Setting::kReapplied); };
  std::erase_if(changes, [&](const SettingChange& change) { return is_ordinary(change) && !change.is_new(); });
  std::stable_partition(changes.begin(), changes.end(), is_ordinary);
  run_each(true, [](const SettingChange& change) { change.apply(); });
  ctx.reply.ok();
}

void config_resetstat(Context& ctx, Args /*args*/) {
  Engine& engine = ctx.engine;
  engine.stats = {};
  engine.metrics().reset();
  engine.acl().denials.totals = {};
  engine.store.stats = {};
  engine.store.reclaimer.reset_freed_objects();
  for (CommandEntry& command : engine.commands.all()) command.stats = {};
  for (Service* service : engine.services()) service->reset_statistics();
  ctx.reply.ok();
}

std::string read_config_if_present(const std::string& path) {
  try {
    return read_text_file(path);
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::no_such_file_or_directory) throw;
    return {};
  }
}

void config_rewrite(Context& ctx, Args /*args*/) {
  Settings& settings = ctx.engine.settings();
  if (settings.file.empty()) fail("ERR The server is running without a config file");
  try {
    replace_text_file(settings.file, rewritten_config(settings, read_config_if_present(settings.file)));
  } catch (const std::system_error& error) {
    ctx.engine.log.warning(concat("Cannot rewrite ", settings.file, ": ", error.code().message()));
    fail("ERR Rewriting config file: ", error.code().message());
  }
  ctx.engine.log.notice(concat("Rewrote ", settings.file));
  ctx.reply.ok();
}

constexpr Command kConfigCommands[] = {
    {.name = "config", .arity = -2, .summary = "Read and change settings."},
    {.name = "config|get",
     .arity = -3,
     .flags = kOperatorOnly,
     .run = config_get,
     .syntax = "pattern [pattern ...]",
     .summary = "Get the settings whose names match."},
    {.name = "config|set",
     .arity = -4,
     .flags = kOperatorOnly,
     .run = config_set,
     .syntax = "name value [name value ...]",
     .summary = "Change settings: all of them, or none."},
    {.name = "config|resetstat",
     .arity = 2,
     .flags = kOperatorOnly,
     .run = config_resetstat,
     .summary = "Set the counters of INFO to zero."},
    {.name = "config|rewrite",
     .arity = 2,
     .flags = kOperatorOnly,
     .run = config_rewrite,
     .summary = "Bring the configuration file up to date, keeping its comments."},
};

}  // namespace

void add_config_commands(CommandTable& table) { table.add(Group::kServer, kConfigCommands); }

}  // namespace perigee
