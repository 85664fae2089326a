// COMMAND and its subcommands.

#include <algorithm>
#include <functional>

#include "base/glob.h"
#include "commands/server/command_info.h"
#include "commands/server/server_commands.h"
#include "engine/acl/categories.h"

namespace perigee {
namespace {

// Those that are named, with null for one that does not exist. Without names, all but the subcommands.
std::vector<const CommandEntry*> chosen_commands(const CommandTable& table, Argv names) {
  std::vector<const CommandEntry*> commands;
  for (const auto name : names) commands.push_back(table.find_full(name));
  if (!names.empty()) return commands;
  for (const CommandEntry& command : table.all()) {
    if (command.parent == nullptr) commands.push_back(&command);
  }
  return commands;
}

void command_info(Context& ctx, Args args) {
  const auto commands = chosen_commands(ctx.engine.commands, args.rest());
  ctx.reply.array(commands.size());
  for (const CommandEntry* command : commands)
    command != nullptr ? reply_command_info(ctx.reply, *command) : ctx.reply.null();
}

void command_docs(Context& ctx, Args args) {
  auto commands = chosen_commands(ctx.engine.commands, args.rest());
  std::erase(commands, nullptr);
  ctx.reply.map(commands.size());
  for (const CommandEntry* command : commands) {
    ctx.reply.bulk(command->name);
    reply_command_docs(ctx.reply, *command);
  }
}

void command_count(Context& ctx, Args /*args*/) {
  ctx.reply.integer(static_cast<int64_t>(chosen_commands(ctx.engine.commands, {}).size()));
}

std::function<bool(const CommandEntry&)> parse_command_filter(Args args) {
  if (args.done()) return [](const CommandEntry&) { return true; };
  if (args.remaining() != 3 || !args.accept("FILTERBY")) fail(errors::kSyntax);
  const std::string kind = to_lower(args.next());
  const std::string value = to_lower(args.next());
  if (kind == "module") return [](const CommandEntry&) { return false; };
  if (kind == "pattern") return [value](const CommandEntry& command) { return glob_matches(value, command.name); };
  if (kind != "aclcat") fail(errors::kSyntax);
  return
      [wanted = category_named(value)](const CommandEntry& command) { return (categories_of(command) & wanted) != 0; };
}

void command_list(Context& ctx, Args args) {
  const auto passes = parse_command_filter(args);
  std::vector<std::string_view> names;
  for (const CommandEntry& command : ctx.engine.commands.all()) {
    if (passes(command)) names.push_back(command.name);
  }
  ctx.reply.bulks(names);
}

template <bool kWithFlags>
void command_getkeys(Context& ctx, Args args) {
  const Argv argv = args.rest();
  const CommandEntry* const command = ctx.engine.commands.resolve(argv);
  if (!CommandTable::is_known(command, argv)) fail("ERR Invalid command specified");
  const KeySpec& first = command->keys[0];
  if (command->find_keys == nullptr && (first.first == 0 || first.access == kNamesChannel))
    fail("ERR The command has no key arguments");
  if (!command->accepts(argv.size())) fail("ERR Invalid number of arguments specified for command");

  std::vector<std::pair<size_t, KeyAccess>> found;
  command->for_each_key(argv, [&](size_t position, KeyAccess access) { found.emplace_back(position, access); });
  if (found.empty() && !command->is(kRunsScript)) fail("ERR Invalid arguments specified for command");
  ctx.reply.array(found.size());
  for (const auto& [position, access] : found) {
    if (kWithFlags) ctx.reply.array(2);
    ctx.reply.bulk(argv[position]);
    if (kWithFlags) reply_key_flags(ctx.reply, access);
  }
}

constexpr Command kCommandCommands[] = {
    {.name = "command", .arity = -1, .flags = kAnyTime, .run = command_info, .summary = "Describe every command."},
    {.name = "command|info",
     .arity = -2,
     .flags = kAnyTime,
     .run = command_info,
     .syntax = "[name [name ...]]",
     .summary = "Get the arity, flags and key positions of commands."},
    {.name = "command|docs",
     .arity = -2,
     .flags = kAnyTime,
     .run = command_docs,
     .syntax = "[name [name ...]]",
     .summary = "Get the summary and arguments of commands."},
    {.name = "command|count", .arity = 2, .flags = kAnyTime, .run = command_count, .summary = "Count the commands."},
    {.name = "command|list",
     .arity = -2,
     .flags = kAnyTime,
     .run = command_list,
     .syntax = "[FILTERBY <MODULE name | ACLCAT category | PATTERN pattern>]",
     .summary = "List the commands' names."},
    {.name = "command|getkeys",
     .arity = -3,
     .flags = kAnyTime,
     .run = command_getkeys<false>,
     .syntax = "command [arg [arg ...]]",
     .summary = "Pick out the keys of a call."},
    {.name = "command|getkeysandflags",
     .arity = -3,
     .flags = kAnyTime,
     .run = command_getkeys<true>,
     .syntax = "command [arg [arg ...]]",
     .summary = "Pick out the keys of a call, with what it does to each."},
};

}  // namespace

void add_command_commands(CommandTable& table) { table.add(Group::kConnection, kCommandCommands); }

}  // namespace perigee
