// CLIENT LIST, INFO and KILL.

#include <algorithm>
#include <functional>

#include "commands/server/server_commands.h"
#include "engine/acl/acl.h"
#include "engine/client_line.h"
#include "engine/session.h"

namespace perigee {
namespace {

using ClientFilter = std::function<bool(const Session&)>;

std::string_view client_type(const Session& session) {
  if (session.role == Session::Role::kPrimary) return "master";
  if (session.role == Session::Role::kReplica) return "replica";
  return session.is(Session::kSubscribed) ? "pubsub" : "normal";
}

ClientFilter clients_of_type(std::string_view given) {
  std::string type = to_lower(given);
  if (type == "slave") type = "replica";
  if (type == "primary") type = "master";
  if (type != "normal" && type != "master" && type != "replica" && type != "pubsub")
    fail("ERR Unknown client type '", given, "'");
  return [type](const Session& session) { return client_type(session) == type; };
}

ClientFilter clients_at(std::string Link::Info::*end, std::string_view address) {
  return [=](const Session& session) { return session.link.info().*end == address; };
}

ClientFilter parse_client_filter(const Context& ctx, const std::string& name, std::string_view value) {
  if (name == "type") return clients_of_type(value);
  if (name == "addr") return clients_at(&Link::Info::address, value);
  if (name == "laddr") return clients_at(&Link::Info::local_address, value);
  if (name == "id") {
    const int64_t id = parse_integer(value).value_or(0);
    if (id <= 0) fail("ERR client-id should be greater than 0");
    return [id](const Session& session) { return std::cmp_equal(session.id, id); };
  }
  if (name == "user") {
    const AclUser* const user = ctx.engine.acl().find(value);
    if (user == nullptr) fail("ERR No such user '", value, "'");
    return [user](const Session& session) { return session.user == user; };
  }
  if (name != "maxage") fail(errors::kSyntax);
  const int64_t seconds = to_integer(value, "ERR maxage is not an integer or out of range");
  if (seconds <= 0) fail("ERR maxage should be greater than 0");
  return [seconds](const Session& session) { return (monotonic_ms() - session.opened_at_ms) / 1000 >= seconds; };
}

// Those that pass every filter in `args`.
std::vector<Session*> select_clients(const Context& ctx, Args args, bool skips_caller) {
  std::vector<ClientFilter> filters;
  while (!args.done()) {
    if (args.accept("SKIPME")) {
      skips_caller = args.accept("YES");
      if (!skips_caller && !args.accept("NO")) fail(errors::kSyntax);
    } else {
      const Argv pair = args.take(2);
      filters.push_back(parse_client_filter(ctx, to_lower(pair[0]), pair[1]));
    }
  }
  std::vector<Session*> selected;
  for (const auto& entry : ctx.engine.sessions()) {
    Session& session = *entry.second;
    if (session.role == Session::Role::kReplay || (skips_caller && &session == &ctx.session)) continue;
    if (std::all_of(filters.begin(), filters.end(), [&](const auto& passes) { return passes(session); }))
      selected.push_back(&session);
  }
  return selected;
}

std::vector<Session*> clients_by_id(const Context& ctx, Argv ids) {
  std::vector<Session*> found;
  for (const auto id : ids) {
    Session* const session = ctx.engine.find_session(static_cast<uint64_t>(to_integer(id, "ERR Invalid client ID")));
    if (session != nullptr) found.push_back(session);
  }
  return found;
}

void client_list(Context& ctx, Args args) {
  const bool by_id = args.remaining() > 1 && args.accept("ID");
  std::string lines;
  for (const Session* session : by_id ? clients_by_id(ctx, args.rest()) : select_clients(ctx, args, false))
    lines += client_line(ctx.engine, *session) + "\n";
  ctx.reply.text(lines);
}

void client_info(Context& ctx, Args /*args*/) { ctx.reply.text(client_line(ctx.engine, ctx.session) + "\n"); }

void client_kill(Context& ctx, Args args) {
  const bool by_address = args.remaining() == 1;
  const auto victims =
      by_address ? select_clients(ctx, Args(as_argv({"ADDR", args.next()})), false) : select_clients(ctx, args, true);
  if (by_address && victims.empty()) fail("ERR No such client");
  for (Session* victim : victims) ctx.engine.dismiss(*victim);
  by_address ? ctx.reply.ok() : ctx.reply.integer(static_cast<int64_t>(victims.size()));
}

constexpr Command kClientListCommands[] = {
    {.name = "client|info",
     .arity = 2,
     .flags = kOwnConnection,
     .run = client_info,
     .summary = "Describe the connection."},
    {.name = "client|list",
     .arity = -2,
     .flags = kOperatorOnly,
     .run = client_list,
     .syntax = "[TYPE <NORMAL | MASTER | REPLICA | PUBSUB>] [USER username] [ADDR address] [LADDR address] "
               "[MAXAGE seconds] [SKIPME <YES | NO>] [ID client-id [client-id ...]]",
     .summary = "Describe connections, one to a line."},
    {.name = "client|kill",
     .arity = -3,
     .flags = kOperatorOnly,
     .run = client_kill,
     .syntax = "[address] [ID client-id] [TYPE <NORMAL | MASTER | REPLICA | PUBSUB>] [USER username] [ADDR address] "
               "[LADDR address] [MAXAGE seconds] [SKIPME <YES | NO>]",
     .summary = "Close the connections that pass every filter."},
};

}  // namespace

void add_client_list_commands(CommandTable& table) { table.add(Group::kConnection, kClientListCommands); }

}  // namespace perigee
