#include "base/digest.h"
#include "commands/server/server_commands.h"
#include "engine/acl/acl.h"

namespace perigee {
namespace {

void acl_setuser(Context& ctx, Args args) {
  const auto name = args.next();
  try {
    ctx.engine.acl().set_user(name, args.rest());
  } catch (const AclError& error) {
    fail("ERR ", error.what());
  }
  ctx.reply.ok();
}

void acl_deluser(Context& ctx, Args args) {
  for (const auto name : args.rest()) {
    if (name == Acl::kDefaultUser) fail("ERR The 'default' user cannot be removed");
  }
  int64_t removed = 0;
  for (const auto name : args.rest()) removed += ctx.engine.acl().remove_user(name) ? 1 : 0;
  ctx.reply.integer(removed);
}

void reply_selector_fields(Reply& reply, const Selector& selector) {
  reply.field("commands", selector.describe_commands());
  reply.field("keys", selector.describe_keys());
  reply.field("channels", selector.describe_channels());
}

void acl_getuser(Context& ctx, Args args) {
  Reply& reply = ctx.reply;
  const AclUser* const user = ctx.engine.acl().find(args.next());
  if (user == nullptr) return reply.null();
  const std::span selectors = user->selectors();
  reply.map(6);
  reply.bulk("flags");
  reply.bulks(user->flags(), Aggregate::kSet);
  reply.bulk("passwords");
  reply.bulks(user->password_hashes());
  reply_selector_fields(reply, selectors[0]);
  reply.bulk("selectors");
  reply.array(selectors.size() - 1);
  for (const Selector& selector : selectors.subspan(1)) {
    reply.map(3);
    reply_selector_fields(reply, selector);
  }
}

void acl_list(Context& ctx, Args /*args*/) {
  ctx.reply.array(ctx.engine.acl().users().size());
  for (const auto& [name, user] : ctx.engine.acl().users()) ctx.reply.bulk("user " + user.describe());
}

void acl_users(Context& ctx, Args /*args*/) {
  ctx.reply.array(ctx.engine.acl().users().size());
  for (const auto& [name, user] : ctx.engine.acl().users()) ctx.reply.bulk(name);
}

void acl_whoami(Context& ctx, Args /*args*/) { ctx.reply.bulk(ctx.session.user->name()); }

void acl_cat(Context& ctx, Args args) {
  if (args.remaining() > 1) fail_subcommand_syntax(ctx);
  if (args.done()) return ctx.reply.bulks(kCategoryNames);
  const Categories category = category_named(to_lower(args.peek()));
  if (category == 0) fail("ERR Unknown category '", args.peek().substr(0, 128), "'");
  std::vector<std::string_view> names;
  for (const CommandEntry& command : ctx.engine.commands.all()) {
    if ((categories_of(command) & category) != 0) names.push_back(command.name);
  }
  ctx.reply.bulks(names);
}

void acl_genpass(Context& ctx, Args args) {
  if (args.remaining() > 1) fail_subcommand_syntax(ctx);
  const int64_t bits = args.done() ? 256 : args.next_integer();
  if (bits <= 0 || bits > 4096)
    fail("ERR ACL GENPASS argument must be the number of bits for the output password, a positive number up to 4096");
  const auto digits = static_cast<size_t>(bits + 3) / 4;
  ctx.reply.bulk(to_hex(secure_random_bytes((digits + 1) / 2)).substr(0, digits));
}

void acl_dryrun(Context& ctx, Args args) {
  const auto name = args.next();
  const AclUser* const user = ctx.engine.acl().find(name);
  if (user == nullptr) fail("ERR User '", name, "' not found");
  const Argv argv = args.rest();
  const CommandEntry* const command = ctx.engine.commands.resolve(argv);
  if (!CommandTable::is_known(command, argv)) fail("ERR Command '", argv[0], "' not found");
  if (!command->accepts(argv.size())) fail(errors::wrong_arity(command->name));
  const auto denial = user->check(*command, argv);
  denial ? ctx.reply.bulk(describe_denial(*user, *command, argv, *denial)) : ctx.reply.ok();
}

void reply_denial(Context& ctx, const DenialLog::Item& item) {
  constexpr std::string_view kReasons[] = {"command", "key", "channel", "auth"};
  Reply& reply = ctx.reply;
  reply.map(10);
  reply.field("count", item.count);
  reply.field("reason", kReasons[static_cast<size_t>(item.reason)]);
  reply.field("context", item.context);
  reply.field("object", item.object);
  reply.field("username", item.user);
  reply.bulk("age-seconds");
  reply.real(static_cast<double>(ctx.now_ms() - item.last_at) / 1000);
  reply.field("client-info", item.client);
  reply.field("entry-id", item.id);
  reply.field("timestamp-created", item.first_at);
  reply.field("timestamp-last-updated", item.last_at);
}

void acl_log(Context& ctx, Args args) {
  if (args.remaining() > 1) fail_subcommand_syntax(ctx);
  auto& items = ctx.engine.acl().denials.items;
  if (args.accept("RESET")) {
    items.clear();
    return ctx.reply.ok();
  }
  const int64_t wanted = args.done() ? 10 : std::max<int64_t>(0, args.next_integer());
  const size_t count = std::min(items.size(), static_cast<size_t>(wanted));
  ctx.reply.array(count);
  for (size_t i = 0; i < count; ++i) reply_denial(ctx, items[i]);
}

Acl& acl_with_file(const Context& ctx) {
  if (ctx.engine.acl().file.empty()) {
    fail(
        "ERR This Redis instance is not configured to use an ACL file. You may want to specify users via the ACL "
        "SETUSER command and then issue a CONFIG REWRITE (assuming you have a Redis configuration file set) in order "
        "to store users in the Redis configuration.");
  }
  return ctx.engine.acl();
}

void acl_load(Context& ctx, Args /*args*/) {
  try {
    acl_with_file(ctx).load_file();
  } catch (const AclError& error) {
    fail("ERR ", error.what(),
         ". WARNING: ACL errors detected, no change to the previously active ACL rules was performed");
  }
  ctx.reply.ok();
}

void acl_save(Context& ctx, Args /*args*/) {
  try {
    acl_with_file(ctx).save_file();
  } catch (const AclError& error) {
    ctx.engine.log.warning(error.what());
    fail("ERR There was an error trying to save the ACLs. Please check the server logs for more information");
  }
  ctx.reply.ok();
}

constexpr Command kAclCommands[] = {
    {.name = "acl", .arity = -2, .summary = "Manage users and their permissions."},
    {.name = "acl|setuser",
     .arity = -3,
     .flags = kOperatorOnly,
     .run = acl_setuser,
     .syntax = "username [rule [rule ...]]",
     .summary = "Create or change a user."},
    {.name = "acl|deluser",
     .arity = -3,
     .flags = kOperatorOnly,
     .run = acl_deluser,
     .syntax = "username [username ...]",
     .summary = "Delete users, and close their connections."},
    {.name = "acl|getuser",
     .arity = 3,
     .flags = kOperatorOnly,
     .run = acl_getuser,
     .syntax = "username",
     .summary = "Describe a user."},
    {.name = "acl|list",
     .arity = 2,
     .flags = kOperatorOnly,
     .run = acl_list,
     .summary = "List the users with their rules."},
    {.name = "acl|users", .arity = 2, .flags = kOperatorOnly, .run = acl_users, .summary = "List the users' names."},
    {.name = "acl|whoami",
     .arity = 2,
     .flags = kOwnConnection,
     .run = acl_whoami,
     .summary = "Get the connection's user."},
    {.name = "acl|cat",
     .arity = -2,
     .flags = kOwnConnection,
     .run = acl_cat,
     .syntax = "[category]",
     .summary = "List the categories, or the commands in one."},
    {.name = "acl|genpass",
     .arity = -2,
     .flags = kOwnConnection,
     .run = acl_genpass,
     .syntax = "[bits]",
     .summary = "Make a random password."},
    {.name = "acl|dryrun",
     .arity = -4,
     .flags = kOperatorOnly,
     .run = acl_dryrun,
     .syntax = "username command [arg [arg ...]]",
     .summary = "Say whether a user may run a command."},
    {.name = "acl|log",
     .arity = -2,
     .flags = kOperatorOnly,
     .run = acl_log,
     .syntax = "[count | RESET]",
     .summary = "List recent refusals, or forget them."},
    {.name = "acl|load",
     .arity = 2,
     .flags = kOperatorOnly,
     .run = acl_load,
     .summary = "Replace the users with those of the ACL file."},
    {.name = "acl|save",
     .arity = 2,
     .flags = kOperatorOnly,
     .run = acl_save,
     .summary = "Write the users to the ACL file."},
};

}  // namespace

void add_acl_commands(CommandTable& table) { table.add(Group::kServer, kAclCommands); }

}  // namespace perigee
