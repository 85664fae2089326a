#include "engine/redaction.h"

#include <algorithm>

#include "engine/engine.h"
#include "engine/settings.h"

namespace perigee {

std::vector<std::string_view> without_secrets(const Context& ctx) {
  std::vector<std::string_view> words(ctx.argv.begin(), ctx.argv.end());
  const auto hide = [&](size_t first, size_t count) {
    for (size_t i = first; i < words.size() && i - first < count; ++i) words[i] = "(redacted)";
  };
  const auto hide_after = [&](std::string_view keyword, size_t count) {
    for (size_t i = 1; i < words.size(); ++i) {
      if (equals_ignoring_case(ctx.argv[i], keyword)) hide(i + 1, count);
    }
  };
  const std::string_view name = ctx.command.name;
  if (name == "auth") {
    hide(1, SIZE_MAX);
  } else if (name == "acl|setuser" || name == "acl|getuser" || name == "acl|deluser") {
    hide(2, SIZE_MAX);
  } else if (name == "hello") {
    hide_after("auth", 2);
  } else if (name == "migrate") {
    hide_after("auth", 1);
    hide_after("auth2", 2);
  } else if (name == "config|set") {
    for (size_t i = 2; i < words.size(); i += 2) {
      const Setting* const setting = ctx.engine.settings().find(words[i]);
      if (setting == nullptr || setting->is(Setting::kSecret)) hide(i + 1, 1);
    }
  }
  return words;
}

}  // namespace perigee
