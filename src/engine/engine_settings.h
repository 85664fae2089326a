#pragma once

namespace perigee {

class Engine;

// Registers the settings of the engine and of the store.
void add_engine_settings(Engine& engine);

}  // namespace perigee
