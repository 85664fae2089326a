#pragma once

namespace perigee {

class Settings;

// Redis's settings for things that Perigee does not have, so that a redis.conf loads. One that only tunes Redis's
// internals is checked and remembered. One that would change behaviour takes only the value that leaves it off.
void add_foreign_settings(Settings& settings);

}  // namespace perigee
