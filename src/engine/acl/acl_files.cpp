// Users on disk: as `user` lines of the configuration, or in the ACL file.

#include <system_error>

#include "base/scoped.h"
#include "engine/acl/acl.h"
#include "engine/engine.h"
#include "engine/text_file.h"

namespace perigee {
namespace {

std::string acl_file_path(const Engine& engine, const std::string& name) {
  return name.starts_with('/') ? name : concat(engine.identity.directory, "/", name);
}

// Unlike the configuration, the ACL file has no quoting.
std::vector<std::string_view> acl_file_words(std::string_view line) {
  std::vector<std::string_view> words;
  for (const auto piece : split(line, '\t')) {
    for (const auto word : split(piece, ' ')) {
      if (!word.empty()) words.push_back(word);
    }
  }
  return words;
}

std::vector<std::string_view> acl_word_views(const std::vector<std::string>& words) {
  return {words.begin(), words.end()};
}

}  // namespace

// `words` are a name and its rules.
void Acl::declare(StringMap<AclUser>& users, Argv words) const {
  if (words.empty()) throw AclError("the user's name is missing");
  const auto [user, is_new] = users.try_emplace(std::string(words[0]), words[0], environment());
  if (!is_new) throw AclError(concat("Duplicate user '", words[0], "' found"));
  user->second.apply(words.subspan(1), environment());
}

// It is tried out now, while the line's number is known, but acl-pubsub-default may be yet to come.
void Acl::add_configured_user(std::vector<std::string> words) {
  const ScopedValue strictest(grants_all_channels, false);
  StringMap<AclUser> trial;
  for (const auto& earlier : configured_) {
    if (!words.empty() && earlier[0] == words[0]) trial.try_emplace(words[0], words[0], environment());
  }
  declare(trial, acl_word_views(words));
  configured_.push_back(std::move(words));
}

void Acl::start() {
  if (!file.empty()) {
    if (!configured_.empty())
      throw AclError("users are given both by `user` lines and by aclfile: keep one of the two");
    return load_file();
  }
  StringMap<AclUser> users;
  for (const auto& words : std::exchange(configured_, {})) declare(users, acl_word_views(words));
  replace_users(std::move(users));
}

std::vector<std::string> Acl::users_to_configure() const {
  if (!file.empty()) return {};
  const std::string implied = make_default_user().describe();
  std::vector<std::string> lines;
  for (const auto& [name, user] : users_) {
    if (std::string line = user.describe(); line != implied) lines.push_back(std::move(line));
  }
  return lines;
}

void Acl::load_file() {
  StringMap<AclUser> users;
  std::string place = file;
  try {
    const std::string text = read_text_file(acl_file_path(engine_, file));
    for_each_text_line(text, [&](size_t number, std::string_view line) {
      place = concat(file, ":", number);
      const auto words = acl_file_words(line);
      if (!equals_ignoring_case(words[0], "user")) throw AclError("a line should start with the user keyword");
      declare(users, Argv(words).subspan(1));
    });
  } catch (const std::system_error& error) {
    throw AclError(concat("Error loading ACLs, opening file '", file, "': ", error.code().message()));
  } catch (const TextFileError& error) {
    throw AclError(concat(file, ":", error.line, ": ", error.what()));
  } catch (const AclError& error) {
    throw AclError(concat(place, ": ", error.what()));
  }
  replace_users(std::move(users));
}

void Acl::save_file() const {
  std::string text;
  for (const auto& [name, user] : users_) text += concat("user ", user.describe(), "\n");
  try {
    replace_text_file(acl_file_path(engine_, file), text);
  } catch (const std::system_error& error) {
    throw AclError(concat("Cannot write ", file, ": ", error.code().message()));
  }
}

}  // namespace perigee
