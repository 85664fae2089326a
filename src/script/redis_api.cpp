#include "script/redis_api.h"

#include "base/digest.h"
#include "base/version.h"
#include "engine/engine.h"
#include "script/lib/openers.h"

namespace perigee::script {
namespace {

constexpr std::string_view kWrongReplyArguments = "ERR wrong number or type of arguments";

int api_call(lua_State* lua) { return Bridge::of(lua).call(lua) ? 1 : lua_error(lua); }

int api_pcall(lua_State* lua) {
  Bridge::of(lua).call(lua);
  return 1;
}

int api_acl_check_cmd(lua_State* lua) {
  lua_pushboolean(lua, Bridge::of(lua).may_call(lua) ? 1 : 0);
  return 1;
}

int return_tagged(lua_State* lua, std::string_view tag, std::string_view text) {
  push(lua, text);
  tag_value(lua, tag);
  return 1;
}

bool has_one_string(lua_State* lua) { return lua_gettop(lua) == 1 && lua_type(lua, 1) == LUA_TSTRING; }

int api_status_reply(lua_State* lua) {
  return has_one_string(lua) ? return_tagged(lua, "ok", to_view(lua, 1))
                             : return_tagged(lua, "err", kWrongReplyArguments);
}

// The first word is the error's code, unless it is the only word.
int api_error_reply(lua_State* lua) {
  if (!has_one_string(lua)) return return_tagged(lua, "err", kWrongReplyArguments);
  std::string_view text = lua_tostring(lua, 1);
  if (text.starts_with('-')) text.remove_prefix(1);
  const size_t space = text.find(' ');
  const std::string_view code = space != std::string_view::npos ? text.substr(0, space) : "ERR";
  if (space != std::string_view::npos) text.remove_prefix(space + 1);
  text.remove_prefix(std::min(text.size(), text.find_first_not_of("\r\n")));
  return return_tagged(lua, "err", concat(code, " ", text.substr(0, text.find_last_not_of("\r\n") + 1)));
}

int api_sha1hex(lua_State* lua) {
  if (lua_gettop(lua) != 1) raise_reply(lua, "ERR wrong number of arguments");
  Supervisor::of(lua).poll(lua);
  push(lua, sha1_hex(to_view(lua, 1)));
  return 1;
}

int api_log(lua_State* lua) {
  constexpr size_t kLongestLogMessage = size_t{64} * 1024;
  const int count = lua_gettop(lua);
  if (count < 2) raise_reply(lua, "ERR redis.log() requires two arguments or more.");
  if (lua_isnumber(lua, 1) == 0) raise_reply(lua, "ERR First argument must be a number (log level).");
  const lua_Integer number = lua_tointeger(lua, 1);
  if (number < 0 || number > static_cast<int>(LogLevel::kWarning)) raise_reply(lua, "ERR Invalid log level.");
  const Log& log = Bridge::of(lua).engine().log;
  const auto level = static_cast<LogLevel>(number);
  if (level < log.level) return 0;
  std::string message;
  for (int i = 2; i <= count && message.size() < kLongestLogMessage; ++i) {
    if (lua_isstring(lua, i) == 0) continue;
    if (i > 2) message += ' ';
    message += to_view(lua, i).substr(0, kLongestLogMessage - message.size());
  }
  log.write(level, message);
  return 0;
}

int api_setresp(lua_State* lua) {
  if (lua_gettop(lua) != 1) raise_reply(lua, "ERR redis.setresp() requires one argument.");
  const lua_Integer version = lua_tointeger(lua, 1);
  if (version != 2 && version != 3) raise_reply(lua, "ERR RESP version must be 2 or 3.");
  Bridge::of(lua).protocol().set_resp3(version == 3);
  return 0;
}

int api_set_repl(lua_State* lua) {
  if (lua_gettop(lua) != 1) raise_reply(lua, "ERR redis.set_repl() requires one argument.");
  const lua_Integer targets = lua_tointeger(lua, 1);
  if (targets < ChangeFeed::kNobody || targets > ChangeFeed::kEverybody) {
    raise_reply(lua, "ERR Invalid replication flags. Use REPL_AOF, REPL_REPLICA, REPL_ALL or REPL_NONE.");
  }
  Bridge::of(lua).engine().store.feed.targets = static_cast<ChangeFeed::Targets>(targets);
  return 0;
}

int api_rollback_on_error(lua_State* lua) {
  if (lua_gettop(lua) != 0) raise_reply(lua, "ERR redis.rollback_on_error() takes no arguments.");
  Bridge::of(lua).rolls_back_on_error = true;
  return 0;
}

// Scripts are always replicated by their effects.
int api_replicate_commands(lua_State* lua) {
  lua_pushboolean(lua, 1);
  return 1;
}

// These two are for a debugger. Without one, breakpoint() says that it did not stop, and debug() shows nothing.
int api_breakpoint(lua_State* lua) {
  Observer* const observer = Supervisor::of(lua).task()->observer;
  lua_pushboolean(lua, observer != nullptr && observer->on_breakpoint() ? 1 : 0);
  return 1;
}

int api_debug(lua_State* lua) {
  if (Observer* const observer = Supervisor::of(lua).task()->observer) observer->on_debug(lua);
  return 0;
}

void add_api_functions(lua_State* lua, Bridge& bridge, std::initializer_list<luaL_Reg> functions) {
  lua_pushlightuserdata(lua, &bridge);
  lib::add_closures(lua, functions);
}

void add_api_constant(lua_State* lua, const char* name, auto value) {
  lua_pushinteger(lua, static_cast<lua_Integer>(value));
  lua_setfield(lua, -2, name);
}

// A byte for each part: 0x070400.
int64_t redis_version_number() {
  int64_t number = 0;
  for (const std::string_view part : split(kRedisVersion, '.')) number = number << 8 | to_integer(part);
  return number;
}

}  // namespace

void push_basic_redis_api(lua_State* lua, Bridge& bridge) {
  // With room to spare, few names share a slot, and looking one up seldom follows a chain.
  constexpr int kSlots = 64;
  lua_createtable(lua, 0, kSlots);
  add_api_functions(lua, bridge, {{"log", api_log}});
  add_api_constant(lua, "LOG_DEBUG", LogLevel::kDebug);
  add_api_constant(lua, "LOG_VERBOSE", LogLevel::kVerbose);
  add_api_constant(lua, "LOG_NOTICE", LogLevel::kNotice);
  add_api_constant(lua, "LOG_WARNING", LogLevel::kWarning);
  add_api_constant(lua, "REDIS_VERSION_NUM", redis_version_number());
  push(lua, kRedisVersion);
  lua_setfield(lua, -2, "REDIS_VERSION");
}

void push_redis_api(lua_State* lua, Bridge& bridge) {
  push_basic_redis_api(lua, bridge);
  add_api_functions(lua, bridge,
                    {{"call", api_call},
                     {"pcall", api_pcall},
                     {"acl_check_cmd", api_acl_check_cmd},
                     {"status_reply", api_status_reply},
                     {"error_reply", api_error_reply},
                     {"sha1hex", api_sha1hex},
                     {"setresp", api_setresp},
                     {"set_repl", api_set_repl},
                     {"rollback_on_error", api_rollback_on_error},
                     {"replicate_commands", api_replicate_commands},
                     {"breakpoint", api_breakpoint},
                     {"debug", api_debug}});
  add_api_constant(lua, "REPL_NONE", ChangeFeed::kNobody);
  add_api_constant(lua, "REPL_AOF", ChangeFeed::kLog);
  add_api_constant(lua, "REPL_SLAVE", ChangeFeed::kReplicas);
  add_api_constant(lua, "REPL_REPLICA", ChangeFeed::kReplicas);
  add_api_constant(lua, "REPL_ALL", ChangeFeed::kEverybody);
}

}  // namespace perigee::script
