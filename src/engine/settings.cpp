#include "engine/settings.h"

#include "base/numbers.h"
#include "base/text.h"

namespace perigee {
namespace {

Binding bind_number(int64_t& variable, int64_t least, int64_t most, std::optional<int64_t> (*parse)(std::string_view),
                    const char* unreadable, const char* form) {
  const auto set = [=, &variable](std::string_view text) {
    const auto value = parse(text);
    if (!value) throw SettingError(unreadable);
    if (*value < least || *value > most)
      throw SettingError(concat("argument must be between ", least, " and ", most, " inclusive"));
    variable = *value;
  };
  return {[&variable] { return concat(variable); }, set, form};
}

std::string join_names(const std::vector<std::string_view>& names, std::string_view separator) {
  std::string joined;
  for (const auto name : names) joined += concat(joined.empty() ? "" : separator, name);
  return joined;
}

}  // namespace

Binding bind_flag(bool& variable) {
  const auto set = [&variable](std::string_view text) {
    const bool yes = equals_ignoring_case(text, "yes");
    if (!yes && !equals_ignoring_case(text, "no")) throw SettingError("argument must be 'yes' or 'no'");
    variable = yes;
  };
  return {[&variable] { return variable ? "yes" : "no"; }, set, "yes | no"};
}

Binding bind_integer(int64_t& variable, int64_t least, int64_t most) {
  return bind_number(variable, least, most, parse_integer, "argument couldn't be parsed into an integer", "integer");
}

Binding bind_bytes(int64_t& variable, int64_t least, int64_t most) {
  return bind_number(variable, least, most, parse_byte_size, "argument must be a memory value", "bytes");
}

Binding bind_text(std::string& variable, std::string form) {
  return {[&variable] { return variable; }, [&variable](std::string_view text) { variable = text; }, std::move(form)};
}

Binding bind_choice(std::vector<std::string_view> names, std::function<size_t()> get, std::function<void(size_t)> set) {
  Binding binding{.get = [names, get = std::move(get)] { return std::string(names[get()]); },
                  .form = join_names(names, " | ")};
  binding.set = [names = std::move(names), set = std::move(set)](std::string_view text) {
    for (size_t i = 0; i < names.size(); ++i) {
      if (equals_ignoring_case(text, names[i])) return set(i);
    }
    throw SettingError("argument(s) must be one of the following: " + join_names(names, ", "));
  };
  return binding;
}

void Settings::add(Setting setting) {
  const std::string name(setting.name);
  if (find(name) != nullptr) throw std::logic_error("setting " + name + " is registered twice");
  setting.default_value = setting.value.get();
  Setting& added = by_name_[name] = std::move(setting);
  if (!added.alias.empty()) by_alias_.emplace(added.alias, &added);
}

Setting* Settings::find(std::string_view name) {
  const std::string lower = to_lower(name);
  if (const auto found = by_name_.find(lower); found != by_name_.end()) return &found->second;
  const auto aliased = by_alias_.find(lower);
  return aliased != by_alias_.end() ? aliased->second : nullptr;
}

}  // namespace perigee
