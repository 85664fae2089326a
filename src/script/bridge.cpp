#include "script/bridge.h"

#include <cmath>

#include "base/scoped.h"
#include "engine/acl/acl.h"
#include "engine/engine.h"
#include "engine/session.h"

namespace perigee::script {
namespace {

std::string_view argument_error(int count) {
  return count == 0 ? "ERR Please specify at least one argument for this redis lib call"
                    : "ERR Lua redis lib command arguments must be strings or integers";
}

}  // namespace

NumberText argument_text(double number) {
  if (std::abs(number) <= 0x1p62 && number == static_cast<double>(static_cast<int64_t>(number))) {
    return integer_text(static_cast<int64_t>(number));
  }
  if (std::isnan(number) && std::signbit(number)) return {"-nan", 4};
  return double_text(number);
}

void raise_reply(lua_State* lua, std::string_view text) {
  push(lua, text);
  tag_value(lua, "err");
  lua_error(lua);
  __builtin_unreachable();
}

void Bridge::begin(Context& caller, ProgramFlags flags, const Invocation& invocation) {
  caller_ = &caller;
  invocation_ = &invocation;
  const bool only_reads = (flags & kNoWrites) != 0 || caller.command.is(kReadOnly);
  forbidden_ = only_reads ? kNoScript | kWrite | kMayReplicate : kNoScript;
  waived_ = (flags & kAllowOom) != 0 ? kDenyOom : 0;
  transaction_bytes_before_ = engine_.store.transaction_bytes();
  written_bytes_ = 0;
  reply_.set_resp3(false);
  rolls_back_on_error = false;
}

inline Argv Bridge::read_arguments(lua_State* lua, int count) {
  const auto size = static_cast<size_t>(count);
  if (words_.size() < size) [[unlikely]] {
    numbers_.resize(size);
    words_.resize(size);
  }
  for (int i = 0; i < count; ++i) {
    const int type = lua_type(lua, i + 1);
    if (type == LUA_TSTRING) {
      words_[i] = to_view(lua, i + 1);
    } else if (type == LUA_TNUMBER) {
      words_[i] = numbers_[i] = argument_text(lua_tonumber(lua, i + 1));
    } else if (const auto* word =
                   type == LUA_TLIGHTUSERDATA ? invocation_->word_behind(lua_touserdata(lua, i + 1)) : nullptr) {
      words_[i] = *word;
    } else {
      return {};
    }
  }
  return {words_.data(), size};
}

bool Bridge::refuse(lua_State* lua, CommandEntry* command, std::string_view error) {
  if (command != nullptr) ++command->stats.rejected;
  engine_.stats.count_error(error);
  push_counted_error(lua, error);
  return false;
}

inline bool Bridge::execute(lua_State* lua, CommandEntry& command, Argv argv) {
  // Serving other clients may close sessions, so it must not happen inside a command that is listing them.
  reply_.begin(lua, static_cast<int>(argv.size()), command.is(kReadOnly | kWrite));
  Session& session = caller_->session;
  Context ctx{engine_, session, engine_.store.database(session.db), reply_, command, argv, Origin::kScript};
  const uint64_t rejected_before = command.stats.rejected;
  try {
    const ScopedValue lenient(supervisor_.lenient, true);
    engine_.executor.call(ctx, command.flags & ~waived_);
  } catch (const ScriptStopped&) {
    // It goes on as a Lua error, below.
  } catch (const std::bad_alloc&) {
    supervisor_.stop(StopCause::kMemory);
  }
  supervisor_.raise_if_stopped(lua);
  // As on Redis, a script that has begun to write is not turned away half done.
  if (command.is(kWrite) && command.stats.rejected == rejected_before) {
    waived_ = kWrite | kDenyOom;
    for (const std::string_view word : argv) written_bytes_ += word.size();
  }
  const size_t held_bytes = engine_.store.transaction_bytes() - transaction_bytes_before_;
  supervisor_.count_transaction(lua, std::max(held_bytes, written_bytes_));
  return !reply_.is_error();
}

inline bool Bridge::dispatch(lua_State* lua, Argv argv) {
  CommandEntry* const command = engine_.commands.resolve(argv);
  if (!CommandTable::is_known(command, argv)) [[unlikely]] {
    return refuse(lua, nullptr, "ERR Unknown Redis command called from script");
  }
  if (!command->accepts(argv.size())) [[unlikely]] {
    return refuse(lua, command, "ERR Wrong number of args calling Redis command from script");
  }
  if (command->is(forbidden_)) [[unlikely]] {
    return refuse(lua, command,
                  command->is(kNoScript) ? "ERR This Redis command is not allowed from script"
                                         : "ERR Write commands are not allowed from read-only scripts.");
  }
  return execute(lua, *command, argv);
}

bool Bridge::call(lua_State* lua) {
  // One command can take long, and a coroutine's hook counts it as one instruction.
  supervisor_.poll(lua);
  const int count = lua_gettop(lua);
  const Argv argv = read_arguments(lua, count);
  if (argv.empty()) [[unlikely]]
    return refuse(lua, nullptr, argument_error(count));

  Observer* const observer = supervisor_.task()->observer;
  if (observer != nullptr) [[unlikely]]
    observer->before_call(lua, argv);
  const bool succeeded = dispatch(lua, argv);
  if (observer != nullptr) [[unlikely]]
    observer->after_call(lua, argv);
  return succeeded;
}

bool Bridge::may_call(lua_State* lua) {
  const int count = lua_gettop(lua);
  const Argv argv = read_arguments(lua, count);
  if (argv.empty()) raise_reply(lua, argument_error(count));
  CommandEntry* const command = engine_.commands.resolve(argv);
  if (!CommandTable::is_known(command, argv)) raise_reply(lua, "ERR Invalid command passed to redis.acl_check_cmd()");
  if (!command->accepts(argv.size())) raise_reply(lua, "ERR Wrong number of args for redis.acl_check_cmd()");
  return !Acl::check(caller_->session, *command, argv);
}

}  // namespace perigee::script
