#pragma once

#include <string>

#include "engine/session.h"

namespace perigee {

class AclUser {
 public:
  const std::string& name() const { return name_; }

 private:
  std::string name_ = "default";
};

// The server's users, and which of them each session is.
class Acl {
 public:
  explicit Acl(Engine& /*engine*/) {}

  // Whether a new connection is the default user without AUTH.
  bool is_open() const { return open_; }
  const AclUser* find(std::string_view name) const { return name == default_.name() ? &default_ : nullptr; }
  // Makes the session what a new connection is.
  void log_out(Session& session) const { session.user = &default_; }

 private:
  AclUser default_;
  bool open_ = true;
};

}  // namespace perigee
