#pragma once

#include <string>

namespace perigee {

class Engine;
class Session;

// A session as CLIENT LIST and ACL LOG show it, without a line break.
std::string client_line(Engine& engine, const Session& session);

}  // namespace perigee
