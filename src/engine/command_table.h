#pragma once

#include <array>
#include <deque>
#include <span>
#include <string>
#include <vector>

#include "engine/command.h"
#include "engine/statistics.h"

namespace perigee {

// A row as one server holds it.
struct CommandEntry : Command {
  Group group = Group::kServer;
  size_t id = 0;  // dense, from zero
  void* owner = nullptr;
  CommandEntry* parent = nullptr;
  std::vector<CommandEntry*> subcommands;
  CommandStats stats;

  // "list" for "client|list".
  std::string_view own_name() const { return parent != nullptr ? name.substr(parent->name.size() + 1) : name; }
  // How many arguments name it.
  size_t name_words() const { return parent != nullptr ? 2 : 1; }
  CommandEntry* find_subcommand(std::string_view word) const;
};

class CommandTable {
 public:
  // A layer that has state of its own passes it as `owner`, and its handlers get it back from ctx.owner<T>().
  void add(Group group, std::span<const Command> rows, void* owner = nullptr);

  // A command by its first word, in any case. Null if there is none.
  CommandEntry* find(std::string_view name) const;
  // By its full name, such as "client|list".
  CommandEntry* find_full(std::string_view name) const;

  // The row that would run `argv`. For a subcommand that does not exist, its parent.
  CommandEntry* resolve(Argv argv) const { return descend(find(argv[0]), argv); }
  static CommandEntry* descend(CommandEntry* command, Argv argv) {
    if (command == nullptr || command->subcommands.empty() || argv.size() < 2) return command;
    CommandEntry* const subcommand = command->find_subcommand(argv[1]);
    return subcommand != nullptr ? subcommand : command;
  }

  // Whether the result of resolve() can run these arguments.
  static bool is_known(const CommandEntry* command, Argv argv) {
    return command != nullptr && (command->subcommands.empty() || argv.size() < 2);
  }

  // Subcommands too, in the order of their ids.
  std::deque<CommandEntry>& all() { return entries_; }
  const std::deque<CommandEntry>& all() const { return entries_; }

 private:
  // The first and last eight bytes of a name in lower case, and its length: all of it, for nearly every command.
  struct Signature {
    uint64_t head = 0;
    uint64_t tail = 0;
    size_t size = 0;

    bool operator==(const Signature&) const = default;
  };

  struct Slot {
    Signature signature;
    CommandEntry* command = nullptr;
  };

  static constexpr size_t kSlotBits = 10;

  static Signature signature_of(std::string_view name);
  size_t slot_for(std::string_view name) const;
  CommandEntry& add_entry(Group group, const Command& row, void* owner);
  void add_subcommand(CommandEntry& parent, CommandEntry& entry);

  std::deque<CommandEntry> entries_;
  std::deque<std::string> help_names_;
  std::array<Slot, size_t{1} << kSlotBits> slots_{};
};

}  // namespace perigee
