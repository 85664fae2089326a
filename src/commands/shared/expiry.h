#pragma once

#include "engine/context.h"
#include "store/key_writer.h"

// Changes to a key's life, each with its notification and its plainest form for the feed.
namespace perigee {

// False if there was no key.
bool delete_key(Context& ctx, KeyWriter& key);
// A time that has passed deletes the key; otherwise it must exist.
void expire_key(Context& ctx, KeyWriter& key, UnixMs deadline);
// False if there was no expiry.
bool persist_key(Context& ctx, KeyWriter& key);

}  // namespace perigee
