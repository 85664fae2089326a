#pragma once

// One table of settings drives the configuration file, the command line, CONFIG, --help and the reference. A row is
// bound to the variable that it sets, and is registered by whoever owns that variable, whose first value is the
// default.

#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "base/string_map.h"

namespace perigee {

// Why a value was not taken, in words that follow the setting's name: "argument must be 'yes' or 'no'".
class SettingError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Binding {
  std::function<std::string()> get;
  // Throws SettingError, and then changes nothing.
  std::function<void(std::string_view)> set;
  // What it takes, for the reference: "yes | no", "bytes".
  std::string form;
};

Binding bind_flag(bool& variable);
Binding bind_integer(int64_t& variable, int64_t least, int64_t most);
// Takes units, such as 64mb.
Binding bind_bytes(int64_t& variable, int64_t least, int64_t most = INT64_MAX);
Binding bind_text(std::string& variable, std::string form = "text");
Binding bind_choice(std::vector<std::string_view> names, std::function<size_t()> get, std::function<void(size_t)> set);

// `names` are in the order of the enumerators.
template <typename Enum>
Binding bind_enum(Enum& variable, std::vector<std::string_view> names) {
  return bind_choice(
      std::move(names), [&variable] { return static_cast<size_t>(variable); },
      [&variable](size_t index) { variable = static_cast<Enum>(index); });
}

struct Setting {
  static constexpr uint8_t kFixed = 1 << 0;        // only at start-up
  static constexpr uint8_t kPerLine = 1 << 1;      // each line stands alone, with its quotes; CONFIG does not see it
  static constexpr uint8_t kSecret = 1 << 2;       // never shown in a log, SLOWLOG or MONITOR
  static constexpr uint8_t kWords = 1 << 3;        // takes several words, joined by spaces
  static constexpr uint8_t kAccumulates = 1 << 4;  // kWords whose later lines add to the first, unless they are empty
  static constexpr uint8_t kNoEffect = 1 << 5;     // tunes something that only Redis has
  static constexpr uint8_t kReapplied = 1 << 6;    // applied even if its value is the same; that must not fail
  static constexpr uint8_t kUnsupported = 1 << 7;  // refuses any value but its default

  std::string_view name;
  Binding value;
  std::string_view summary;
  uint8_t flags = 0;
  std::string_view alias;
  // Puts the value into effect after CONFIG SET has stored all that it was given, and may throw SettingError. It is not
  // called for the values read at start-up, which the owner's start() deals with.
  std::function<void()> apply;

  // Filled in by the table.
  std::string default_value;
  bool given = false;

  bool is(uint8_t any) const { return (flags & any) != 0; }
};

class Settings {
 public:
  void add(Setting setting);

  // By name or alias, in any case.
  Setting* find(std::string_view name);
  StringMap<Setting>& all() { return by_name_; }

  // The file that they were read from, as an absolute path, or empty.
  std::string file;

 private:
  StringMap<Setting> by_name_;
  StringMap<Setting*> by_alias_;
};

}  // namespace perigee
