#pragma once

#include "engine/context.h"

// The subcommands of SCRIPT that are for those who write scripts. Their owner is Scripting.
namespace perigee::script {

void script_list(Context& ctx, Args args);
void script_stats(Context& ctx, Args args);
void script_trace(Context& ctx, Args args);
void script_profile(Context& ctx, Args args);
void script_debug(Context& ctx, Args args);

}  // namespace perigee::script
