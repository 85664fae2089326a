#pragma once

// The server's users, and which of them each session is. A session carries the outcome in two bits, kUnauthenticated
// and kLimitedUser, which are brought up to date whenever a user changes: one that has neither is never checked.

#include <optional>
#include <string>
#include <vector>

#include "base/string_map.h"
#include "engine/acl/denial_log.h"
#include "engine/acl/user.h"
#include "engine/session.h"

namespace perigee {

class Acl {
 public:
  static constexpr std::string_view kDefaultUser = "default";

  explicit Acl(Engine& engine);

  // Settings.
  std::string required_password;
  std::string file;
  bool grants_all_channels = false;
  DenialLog denials;

  // Makes the users of the configuration, or of the file. Throws AclError.
  void start();
  void apply_required_password();

  const StringMap<AclUser>& users() const { return users_; }
  const AclUser* find(std::string_view name) const;
  const AclUser& default_user() const { return *find(kDefaultUser); }
  // Whether a new connection is the default user without AUTH.
  bool is_open() const { return default_user().needs_no_password(); }

  // These disconnect the clients of a user who is gone, and those subscribed to a channel that they may no longer
  // receive. Those that throw AclError then change nothing.
  void set_user(std::string_view name, Argv rules);
  bool remove_user(std::string_view name);
  void load_file();
  void save_file() const;

  // The `user` lines of the configuration, each without that word. Those added take effect at start().
  void add_configured_user(std::vector<std::string> words);
  std::vector<std::string> users_to_configure() const;

  // A failure is logged, and leaves the session as it was.
  bool log_in(const Context& ctx, std::string_view name, std::string_view password);
  // Makes the session what a new connection is.
  void log_out(Session& session) const;

  // Nothing if the session may make this call, whose arity has been checked. Leaves no trace.
  static std::optional<Denial> check(const Session& session, const CommandEntry& command, Argv argv) {
    return session.is(Session::kLimitedUser) ? session.user->check(command, argv) : std::nullopt;
  }
  // Likewise, but it logs a denial, and gives the error for it.
  std::optional<std::string> refusal(const Context& ctx);
  // For a call that reads keys which its arguments do not name.
  static bool may_read_every_key(const Context& ctx);

 private:
  AclUser::Environment environment() const;
  AclUser make_default_user() const;
  void declare(StringMap<AclUser>& users, Argv words) const;
  void replace_users(StringMap<AclUser> users);
  void review_sessions();
  bool may_keep_subscriptions(const Session& session) const;

  Engine& engine_;
  StringMap<AclUser> users_;
  // What a deleted user's client is until it has gone: it may be in the middle of EXEC.
  const AclUser nobody_;
  std::vector<std::vector<std::string>> configured_;
};

// "User app has no permissions to access the 'name' key".
std::string describe_denial(const AclUser& user, const CommandEntry& command, Argv argv, Denial denial);

}  // namespace perigee
