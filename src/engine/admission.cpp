#include "engine/admission.h"

#include "engine/acl/acl.h"
#include "engine/engine.h"
#include "engine/session.h"

namespace perigee {
namespace {

constexpr size_t kLongestEcho = 128;

std::string_view up_to_nul(std::string_view text, size_t most) {
  return text.substr(0, std::min(most, text.find('\0')));
}

// Who the client is, and what it is in the middle of.
std::optional<std::string> refusal_of_caller(const Context& ctx) {
  const Session& session = ctx.session;
  const CommandEntry& command = ctx.command;
  if (ctx.origin == Origin::kClient) {
    if (session.is(Session::kUnauthenticated) && !command.is(kNoAuth)) return std::string(errors::kNoAuth);
    if (session.transaction && command.is(kNoMulti)) return "ERR Command not allowed inside a transaction";
  }
  return session.is(Session::kLimitedUser) ? ctx.engine.acl().refusal(ctx) : std::nullopt;
}

std::optional<std::string> refusal_of_write(const Context& ctx, CommandFlags flags) {
  const Conditions& conditions = ctx.engine.conditions;
  const auto refuses = [&](Conditions::Kind kind, bool applies) { return applies && conditions.is_raised(kind); };
  const bool writes = (flags & kWrite) != 0;
  if (refuses(Conditions::kOutOfMemory, (flags & kDenyOom) != 0)) return conditions.error(Conditions::kOutOfMemory);
  if (refuses(Conditions::kDiskFailure, writes || ctx.command.name == "ping"))
    return conditions.error(Conditions::kDiskFailure);
  for (const auto kind : {Conditions::kTooFewReplicas, Conditions::kReadOnlyReplica}) {
    if (refuses(kind, writes)) return conditions.error(kind);
  }
  return std::nullopt;
}

std::optional<std::string> refusal_of_client(const Context& ctx, CommandFlags flags) {
  const Session& session = ctx.session;
  if (session.is(Session::kSubscribed) && !session.reply.resp3() && !ctx.command.is(kWhileSubscribed)) {
    return concat("ERR Can't execute '", ctx.command.name,
                  "': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are allowed in this context");
  }
  constexpr std::pair<Conditions::Kind, CommandFlags> kExemptions[] = {
      {Conditions::kStaleReplica, kStale}, {Conditions::kLoadingData, kLoading}, {Conditions::kBusy, kAllowBusy}};
  for (const auto& [kind, exemption] : kExemptions) {
    if (ctx.engine.conditions.is_raised(kind) && (flags & exemption) == 0) return ctx.engine.conditions.error(kind);
  }
  const bool only_listens = session.role == Session::Role::kReplica || session.is(Session::kMonitoring);
  if (only_listens && (flags & (kWrite | kReadOnly | kMayReplicate)) != 0)
    return "ERR Replica can't interact with the keyspace";
  return std::nullopt;
}

}  // namespace

std::optional<std::string> refusal(const Context& ctx, CommandFlags flags) {
  if (ctx.session.is_authoritative()) return std::nullopt;
  if (auto error = refusal_of_caller(ctx)) return error;
  // The server's conditions were judged for the transaction as a whole, at EXEC.
  if (ctx.origin == Origin::kTransaction) return std::nullopt;
  if (auto error = refusal_of_write(ctx, flags)) return error;
  if (ctx.origin == Origin::kClient) {
    if (auto error = refusal_of_client(ctx, flags)) return error;
  } else if (ctx.engine.conditions.is_raised(Conditions::kStaleReplica) && (flags & kStale) == 0) {
    return "ERR Can not execute the command on a stale replica";
  }
  if (!ctx.engine.conditions.is_raised(Conditions::kIntercepted)) return std::nullopt;
  for (Service* service : ctx.engine.services()) {
    if (auto error = service->intercept(ctx)) return error;
  }
  return std::nullopt;
}

bool is_permitted(const Context& ctx) { return !Acl::check(ctx.session, ctx.command, ctx.argv); }

CommandFlags effective_flags(const Context& ctx) {
  return ctx.command.flags_for != nullptr ? ctx.command.flags_for(ctx) : ctx.command.flags;
}

bool is_postponed(const Context& ctx, CommandFlags flags) {
  if (ctx.session.role != Session::Role::kClient) return false;
  const Conditions& conditions = ctx.engine.conditions;
  return conditions.is_raised(Conditions::kAllPaused) ||
         (conditions.is_raised(Conditions::kWritesPaused) && (flags & (kWrite | kMayReplicate)) != 0);
}

std::string malformed_command_error(const CommandEntry* command, Argv argv) {
  if (CommandTable::is_known(command, argv)) return errors::wrong_arity(command->name);
  if (command != nullptr) {
    return concat("ERR unknown subcommand '", up_to_nul(argv[1], kLongestEcho), "'. Try ", to_upper(command->name),
                  " HELP.");
  }
  std::string arguments;
  for (size_t i = 1; i < argv.size() && arguments.size() < kLongestEcho; ++i) {
    arguments += concat("'", up_to_nul(argv[i], kLongestEcho - arguments.size()), "' ");
  }
  return concat("ERR unknown command '", up_to_nul(argv[0], kLongestEcho), "'",
                arguments.empty() ? "" : ", with args beginning with: ", arguments);
}

}  // namespace perigee
