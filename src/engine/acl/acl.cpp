#include "engine/acl/acl.h"

#include <algorithm>

#include "base/digest.h"
#include "engine/engine.h"
#include "engine/pubsub.h"

namespace perigee {
namespace {

void become_user(Session& session, const AclUser& user) {
  session.user = &user;
  session.set(Session::kLimitedUser, !user.is_unlimited() && !session.is_authoritative());
}

std::string_view denied_thing(Denial denial) { return denial.reason == Denial::Reason::kKey ? "key" : "channel"; }

std::string refusal_at_exec(Denial denial) {
  constexpr std::string_view kReasons[] = {"execute the command or subcommand", "touch the specified keys",
                                           "access one of the channels used as arguments"};
  return concat(
      "NOPERM ACLs rules changed between the moment the transaction was accumulated and the EXEC call. This "
      "command is no longer allowed for the following reason: no permission to ",
      kReasons[static_cast<size_t>(denial.reason)]);
}

}  // namespace

std::string describe_denial(const AclUser& user, const CommandEntry& command, Argv argv, Denial denial) {
  const std::string start = concat("User ", user.name(), " has no permissions to ");
  if (denial.reason == Denial::Reason::kCommand) return concat(start, "run the '", command.name, "' command");
  return concat(start, "access the '", argv[denial.position], "' ", denied_thing(denial));
}

Acl::Acl(Engine& engine) : engine_(engine), nobody_("(deleted)", environment()) {
  users_.emplace(kDefaultUser, make_default_user());
}

AclUser::Environment Acl::environment() const { return {engine_.commands, grants_all_channels}; }

AclUser Acl::make_default_user() const {
  AclUser user(kDefaultUser, environment());
  const std::string password = required_password.empty() ? "nopass" : ">" + required_password;
  user.apply(as_argv({"on", password, "~*", "&*", "+@all"}), environment());
  return user;
}

void Acl::apply_required_password() {
  set_user(kDefaultUser, as_argv({"resetpass", required_password.empty() ? "nopass" : ">" + required_password}));
}

const AclUser* Acl::find(std::string_view name) const {
  const auto found = users_.find(name);
  return found != users_.end() ? &found->second : nullptr;
}

void Acl::set_user(std::string_view name, Argv rules) {
  const AclUser* const old = find(name);
  AclUser user = old != nullptr ? *old : AclUser(name, environment());
  user.apply(rules, environment());
  users_.insert_or_assign(std::string(name), std::move(user));
  if (old != nullptr) review_sessions();
}

bool Acl::remove_user(std::string_view name) {
  const auto found = users_.find(name);
  if (found == users_.end()) return false;
  const auto kept_for_review = users_.extract(found);
  review_sessions();
  return true;
}

void Acl::replace_users(StringMap<AclUser> users) {
  users.try_emplace(std::string(kDefaultUser), make_default_user());
  users_.swap(users);
  review_sessions();
  if (!required_password.empty() && (is_open() || !default_user().accepts(sha256_hex(required_password))))
    engine_.log.warning("requirepass is overridden by the rules that are given for the default user");
}

// The users that sessions point to must still be alive.
void Acl::review_sessions() {
  std::vector<Session*> sessions;
  for (const auto& [id, session] : engine_.sessions()) sessions.push_back(session);
  // A client that is lost in the middle of EXEC is no longer listed, but its commands go on.
  Session* const running = engine_.executor.current_session();
  if (running != nullptr && engine_.find_session(running->id) == nullptr) sessions.push_back(running);

  const bool open = is_open();
  for (Session* session : sessions) {
    const AclUser* const user = session->user != &nobody_ ? find(session->user->name()) : nullptr;
    become_user(*session, user != nullptr ? *user : nobody_);
    if (open) session->set(Session::kUnauthenticated, false);
    if (user == nullptr || !may_keep_subscriptions(*session)) engine_.dismiss(*session);
  }
}

bool Acl::may_keep_subscriptions(const Session& session) const {
  using enum PubSub::Kind;
  if (!session.is(Session::kSubscribed) || !session.is(Session::kLimitedUser)) return true;
  for (const PubSub::Kind kind : {kChannel, kPattern, kShard}) {
    for (const std::string& name : engine_.pubsub().subscriptions(session, kind)) {
      if (!session.user->may_receive(name, kind == kPattern)) return false;
    }
  }
  return true;
}

bool Acl::log_in(const Context& ctx, std::string_view name, std::string_view password) {
  // Hashed first, so that the time taken does not tell whether the user exists.
  const std::string hash = sha256_hex(password);
  const AclUser* const user = find(name);
  if (user == nullptr || !user->accepts(hash)) {
    denials.record(ctx, {Denial::Reason::kPassword}, name);
    return false;
  }
  become_user(ctx.session, *user);
  ctx.session.set(Session::kUnauthenticated, false);
  return true;
}

void Acl::log_out(Session& session) const {
  become_user(session, default_user());
  session.set(Session::kUnauthenticated, !is_open() && !session.is_authoritative());
}

std::optional<std::string> Acl::refusal(const Context& ctx) {
  const auto denial = check(ctx.session, ctx.command, ctx.argv);
  if (!denial) return std::nullopt;
  const AclUser& user = *ctx.session.user;
  denials.record(ctx, *denial, user.name());
  if (ctx.origin == Origin::kTransaction) return refusal_at_exec(*denial);
  return concat(ctx.origin == Origin::kScript ? "ERR ACL failure in script: " : "NOPERM ",
                denial->reason == Denial::Reason::kCommand
                    ? describe_denial(user, ctx.command, ctx.argv, *denial)
                    : concat("No permissions to access a ", denied_thing(*denial)));
}

bool Acl::may_read_every_key(const Context& ctx) {
  if (!ctx.session.is(Session::kLimitedUser) || ctx.session.is_authoritative()) return true;
  const auto& selectors = ctx.session.user->selectors();
  return std::any_of(selectors.begin(), selectors.end(), [&](const Selector& selector) {
    return selector.reads_every_key() && !selector.check(ctx.command, ctx.argv);
  });
}

}  // namespace perigee
