#pragma once

#include <memory>

#include "engine/service.h"

namespace perigee {

class Engine;

// EVAL, FCALL and all that goes with them. It sets Engine::scripts. Lua is not started until a script needs it.
std::unique_ptr<Service> make_scripting(Engine& engine);

}  // namespace perigee
