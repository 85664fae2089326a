#include "engine/config_file.h"

#include <gtest/gtest.h>

#include <filesystem>

#include "base/text.h"
#include "engine/config_rewrite.h"
#include "engine/settings.h"
#include "engine/text_file.h"
#include "support/scratch_folder.h"
#include "support/test_engine.h"

namespace perigee::test {
namespace {

using namespace std::string_view_literals;

class ConfigFile : public testing::Test {
 protected:
  std::string write(std::string_view text, std::string_view name = "perigee.conf") {
    std::string path = concat(folder.path(), "/", name);
    replace_text_file(path, text);
    return path;
  }

  // The setting's value after starting with these arguments, or why it did not start.
  std::string outcome(const std::vector<std::string>& arguments, std::string_view setting) const {
    try {
      // Before the start, at which a server without a folder drops its rules for saving.
      std::string value;
      const TestEngine server(arguments, nullptr,
                              [&](Core& core) { value = core.engine().settings().find(setting)->value.get(); });
      return value;
    } catch (const std::runtime_error& error) {
      std::string text = error.what();
      const std::string prefix = folder.path() + "/";
      for (size_t at = 0; (at = text.find(prefix)) != std::string::npos;) text.erase(at, prefix.size());
      return text;
    }
  }

  ScratchFolder folder;
};

TEST_F(ConfigFile, ReadsFilesAsPeopleSaveThemOrSaysWhereTheFaultIs) {
  constexpr std::string_view kCases[][3] = {
      {"\xEF\xBB\xBFmaxmemory 1kb", "maxmemory", "1024"},
      {"# it's a comment\r\n\r\n\t MAXMEMORY\t2K  \r\n", "maxmemory", "2000"},
      {"maxmemory 1\nmaxmemory 2\n", "maxmemory", "2"},
      {"requirepass \"a b\\x21\"\n", "requirepass", "a b!"},
      {"requirepass a#b\n", "requirepass", "a#b"},
      {"save 1 2\nsave 3 4\n", "save", "1 2 3 4"},
      {"save 1 2\nsave \"\"\nsave 3 4\n", "save", "3 4"},
      {"hash-max-ziplist-value 1kb\n", "hash-max-listpack-value", "1024"},
      {"cluster-enabled No\n", "cluster-enabled", "no"},
      {"\nnope 1\n", "", "perigee.conf, line 2: \"nope\": Perigee has no such setting"},
      {"hz 1 # often\n", "", "perigee.conf, line 1: \"hz\": it takes exactly one value"},
      {"hz often\n", "", "perigee.conf, line 1: \"hz\": argument couldn't be parsed into an integer"},
      {"requirepass \"open\n", "", "perigee.conf, line 1: unbalanced quotes"},
      {"# old\rhz 1\r", "", "perigee.conf, line 1: lines end in a bare carriage return: save the file with LF or CRLF"},
      {"h\0z\0"sv, "", "perigee.conf, line 1: it holds zero bytes: if the file is UTF-16, save it as UTF-8"},
      {"cluster-enabled yes", "",
       R"(perigee.conf, line 1: "cluster-enabled": only "no" is supported. Perigee has no cluster mode.)"},
      {"aof-timestamp-enabled yes", "",
       R"(perigee.conf, line 1: "aof-timestamp-enabled": only "no" is supported. )"
       "The log carries no timestamps, so it cannot be cut at a moment."},
      {"loadmodule a.so x", "", "perigee.conf, line 1: \"loadmodule\": not supported. Perigee has no modules."},
      {"user a on\nuser a off", "", "perigee.conf, line 2: \"user\": Duplicate user 'a' found"},
      {"user a on >two words", "",
       "perigee.conf, line 1: \"user\": Error in ACL SETUSER modifier '(redacted)': Syntax error"},
      {"user a on\naclfile x", "", "users are given both by `user` lines and by aclfile: keep one of the two"},
  };
  for (const auto& [text, setting, expected] : kCases)
    EXPECT_EQ(outcome({write(text)}, setting.empty() ? "hz" : setting), expected) << text;
}

TEST_F(ConfigFile, FlagsFollowTheFile) {
  const std::string file = write("hz 1\n");
  const std::tuple<std::vector<std::string>, std::string_view, std::string_view> cases[] = {
      {{file, "--hz", "2"}, "hz", "2"},
      {{"--hz=3"}, "hz", "3"},
      {{"--save 1 2"}, "save", "1 2"},
      {{"--save", "1", "2", "--hz", "4"}, "save", "1 2"},
      {{"--save", ""}, "save", ""},
      {{"--requirepass", "--odd"}, "requirepass", "--odd"},
      {{"--activedefrag", "--hz", "4"}, "activedefrag", "yes"},
      {{"--hz"}, "hz", "the command line: \"hz\": it takes exactly one value"},
      {{file + ".absent"}, "hz", "cannot read perigee.conf.absent: No such file or directory"},
  };
  for (const auto& [arguments, setting, expected] : cases) EXPECT_EQ(outcome(arguments, setting), expected);
}

TEST_F(ConfigFile, IncludesOtherFiles) {
  write("hz 2\n", "a.part");
  write("hz 3\n", "b.part");
  EXPECT_EQ(outcome({write(concat("hz 1\ninclude ", folder.path(), "/*.part\n"))}, "hz"), "3");
  EXPECT_EQ(outcome({write(concat("include ", folder.path(), "/perigee.conf\n"))}, "hz"),
            "perigee.conf, line 1: \"include\": files include each other");
  EXPECT_EQ(outcome({write(concat("include ", folder.path(), "/absent\n"))}, "hz"),
            "perigee.conf, line 1: \"include\": cannot read absent: No such file or directory");
}

TEST_F(ConfigFile, RewritingKeepsCommentsOrderLineEndsAndPermissions) {
  const std::string path = write("# Memory\r\nMAXMEMORY 1\r\n\r\nsave 1 2\r\n# Again\r\nsave 3 4\r\nrequirepass x\r\n");
  std::filesystem::permissions(path, std::filesystem::perms(0640));
  std::filesystem::create_symlink(path, path + ".link");
  TestEngine server({path + ".link", "--appendonly", "no", "--dir", folder.path()});
  server.run("AUTH x");
  server.run(R"(CONFIG SET maxmemory 3mb requirepass "" proc-title-template "a \"b\"")");
  server.run(R"x(ACL SETUSER app on "~it's" (+get))x");
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(server.run("CONFIG REWRITE"), "OK");
    EXPECT_EQ(read_text_file(path),
              concat("# Memory\r\nmaxmemory 3mb\r\n\r\nsave 1 2 3 4\r\n# Again\r\n\r\n# Generated by CONFIG REWRITE\r\n"
                     "appendonly no\r\ndir ",
                     folder.path(),
                     "\r\nloglevel nothing\r\nproc-title-template \"a \\\"b\\\"\"\r\n"
                     "user app on sanitize-payload \"~it's\" resetchannels -@all (resetchannels -@all +get)\r\n"));
  }
  EXPECT_EQ(std::filesystem::status(path).permissions(), std::filesystem::perms(0640));
  EXPECT_EQ(TestEngine({path}).run("ACL LIST"), server.run("ACL LIST"));
}

TEST_F(ConfigFile, RewritingOverridesIncludedFiles) {
  const std::string part = write("hz 2\nsave 1 2\nrequirepass x\n", "part");
  const std::string path = write(concat("hz 1\ninclude ", part, "\n"));
  TestEngine server({path});
  server.run("AUTH x");
  server.run(R"(CONFIG SET hz 10 requirepass "")");
  EXPECT_EQ(server.run("CONFIG REWRITE"), "OK");
  EXPECT_EQ(TestEngine({path}).run("CONFIG GET *"), server.run("CONFIG GET *"));
}

TEST_F(ConfigFile, EverySettingReadsBackWhatItShows) {
  TestEngine server;
  for (auto& [name, setting] : server.engine().settings().all()) setting.given = true;
  const std::string text = rewritten_config(server.engine().settings(), concat("include ", write("", "part")));
  EXPECT_EQ(TestEngine({write(text)}).run("CONFIG GET *"), server.run("CONFIG GET *"));
}

TEST(ConfigSet, AFailureToApplyUndoesTheRestAndLeavesPasswordsAlone) {
  TestEngine server;
  bool fragile = false;
  server.engine().settings().add({.name = "fragile", .value = bind_flag(fragile), .apply = [&] {
                                    if (fragile) throw SettingError("it broke");
                                  }});
  server.run("ACL SETUSER default >kept");
  EXPECT_EQ(server.run("CONFIG SET requirepass new maxmemory 1 fragile yes"),
            "-ERR CONFIG SET failed (possibly related to argument 'fragile') - it broke");
  EXPECT_EQ(server.run("CONFIG GET requirepass maxmemory fragile"),
            R"(["fragile", "no", "maxmemory", "0", "requirepass", ""])");
  EXPECT_EQ(server.run("SET k v"), "OK");
  EXPECT_EQ(server.run("AUTH kept", 2), "OK");
}

}  // namespace
}  // namespace perigee::test
