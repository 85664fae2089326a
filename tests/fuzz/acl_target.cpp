#include "base/text.h"
#include "engine/acl/user.h"
#include "fuzz/targets.h"

namespace perigee::test {
namespace {

constexpr Command kAclFuzzCommands[] = {
    {.name = "get", .arity = 2, .flags = kReadOnly | kFast, .keys = {key_at(1, kReads)}},
    {.name = "set", .arity = 3, .flags = kWrite, .keys = {key_at(1, kOverwrites)}},
    {.name = "select", .arity = 2, .flags = kFast},
    {.name = "config", .arity = -2},
    {.name = "config|get", .arity = 3, .flags = kAdmin},
    {.name = "config|set", .arity = 4, .flags = kAdmin},
};

constexpr std::string_view kAclFuzzCalls[] = {"get a",    "get ab",   "set a 1",      "set b 1",
                                              "select 0", "select 1", "config get a", "config set a 1"};

}  // namespace

// Each line is one word of ACL SETUSER. A user who is accepted, saved and loaded again may do just what it could.
void fuzz_acl(std::string_view input) {
  CommandTable commands;
  commands.add(Group::kServer, kAclFuzzCommands);
  const AclUser::Environment environment{commands, false};
  AclUser user("name", environment);
  try {
    user.apply(split(input, '\n'), environment);
  } catch (const AclError&) {
    return;
  }
  const std::string saved = user.describe();
  require_property(saved.find_first_of("\t\r\n") == std::string::npos, "a saved user is one line of words: " + saved);
  const std::vector<std::string_view> words = split(saved, ' ');
  AclUser loaded(words[0], environment);
  loaded.apply(Argv(words).subspan(1), environment);
  require_property(loaded.describe() == saved, concat(saved, " is loaded as ", loaded.describe()));
  for (const std::string_view call : kAclFuzzCalls) {
    const std::vector<std::string_view> argv = split(call, ' ');
    const CommandEntry& command = *commands.resolve(argv);
    require_property(user.check(command, argv) == loaded.check(command, argv), concat(saved, " differs on ", call));
  }
}

}  // namespace perigee::test
