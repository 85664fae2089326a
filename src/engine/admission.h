#pragma once

#include <optional>
#include <string>

#include "engine/context.h"

// Whether a command that exists, with the right number of arguments, may run now.
namespace perigee {

// The error for a call that may not run. `flags` are those that it is judged by: see effective_flags().
std::optional<std::string> refusal(const Context& ctx, CommandFlags flags);

// Whether the session's user may make this call. It leaves no trace in ACL LOG.
bool is_permitted(const Context& ctx);

// The row's flags, or what a script's header or a transaction's contents make of them.
CommandFlags effective_flags(const Context& ctx);

// Whether CLIENT PAUSE or a failover holds a client's command back.
bool is_postponed(const Context& ctx, CommandFlags flags);

// The error for a command that resolve() did not find, or that has the wrong number of arguments.
std::string malformed_command_error(const CommandEntry* command, Argv argv);

}  // namespace perigee
