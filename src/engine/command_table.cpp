#include "engine/command_table.h"

#include <stdexcept>

#include "base/bytes.h"
#include "base/text.h"
#include "engine/context.h"

namespace perigee {
namespace {

// Lowers the ASCII letters among eight bytes at once.
constexpr uint64_t lower_word(uint64_t word) {
  constexpr uint64_t kOnes = 0x0101010101010101;
  const uint64_t low_bits = word & (0x7F * kOnes);
  const uint64_t from_a = low_bits + (0x80 - 'A') * kOnes;
  const uint64_t past_z = low_bits + (0x7F - 'Z') * kOnes;
  return word | ((from_a & ~past_z & ~word & (0x80 * kOnes)) >> 2);
}

void reply_help(Context& ctx, Args /*args*/) {
  const CommandEntry& parent = *ctx.command.parent;
  ctx.reply.array(1 + 2 * parent.subcommands.size());
  ctx.reply.status(concat(to_upper(parent.name), " <subcommand> [<arg> [value] [opt] ...]. Subcommands are:"));
  for (const CommandEntry* subcommand : parent.subcommands) {
    ctx.reply.status(
        concat(to_upper(subcommand->own_name()), subcommand->syntax.empty() ? "" : " ", subcommand->syntax));
    ctx.reply.status(concat("    ", subcommand->summary));
  }
}

}  // namespace

CommandEntry* CommandEntry::find_subcommand(std::string_view word) const {
  for (CommandEntry* subcommand : subcommands) {
    if (equals_ignoring_case(subcommand->own_name(), word)) return subcommand;
  }
  return nullptr;
}

[[gnu::always_inline]] inline CommandTable::Signature CommandTable::signature_of(std::string_view name) {
  const char* const data = name.data();
  const size_t size = name.size();
  if (size >= 8) return {lower_word(load<uint64_t>(data)), lower_word(load<uint64_t>(data + size - 8)), size};
  if (size >= 4) return {lower_word(load<uint32_t>(data) | uint64_t{load<uint32_t>(data + size - 4)} << 32), 0, size};
  if (size >= 2) return {lower_word(load<uint16_t>(data) | uint64_t{load<uint16_t>(data + size - 2)} << 16), 0, size};
  return {size == 1 ? lower_word(load<uint8_t>(data)) : 0, 0, size};
}

// The slot that holds the name, or the free one where it would go.
inline size_t CommandTable::slot_for(std::string_view name) const {
  const Signature signature = signature_of(name);
  size_t at = ((signature.head + signature.tail * 31) * 0x9e3779b97f4a7c15) >> (64 - kSlotBits);
  for (; slots_[at].command != nullptr; at = (at + 1) % slots_.size()) {
    if (slots_[at].signature == signature &&
        (name.size() <= 16 || equals_ignoring_case(slots_[at].command->name, name)))
      break;
  }
  return at;
}

CommandEntry* CommandTable::find(std::string_view name) const { return slots_[slot_for(name)].command; }

CommandEntry* CommandTable::find_full(std::string_view name) const {
  const size_t bar = name.find('|');
  CommandEntry* const command = find(name.substr(0, bar));
  return command == nullptr || bar == std::string_view::npos ? command : command->find_subcommand(name.substr(bar + 1));
}

CommandEntry& CommandTable::add_entry(Group group, const Command& row, void* owner) {
  return entries_.emplace_back(CommandEntry{row, group, entries_.size(), owner});
}

void CommandTable::add_subcommand(CommandEntry& parent, CommandEntry& entry) {
  if (parent.subcommands.empty()) {
    const Command row = {.name = help_names_.emplace_back(concat(parent.name, "|help")),
                         .arity = 2,
                         .flags = kLoading | kStale,
                         .run = reply_help,
                         .summary = "Show this help."};
    CommandEntry& help = add_entry(parent.group, row, nullptr);
    help.parent = &parent;
    parent.subcommands.push_back(&help);
  }
  entry.parent = &parent;
  parent.subcommands.insert(parent.subcommands.end() - 1, &entry);
}

void CommandTable::add(Group group, std::span<const Command> rows, void* owner) {
  for (const Command& row : rows) {
    const size_t bar = row.name.find('|');
    CommandEntry* const parent = bar != std::string_view::npos ? find(row.name.substr(0, bar)) : nullptr;
    if (find_full(row.name) != nullptr || (bar != std::string_view::npos && parent == nullptr)) {
      throw std::logic_error(concat("command ", row.name, " is registered twice, or before its parent"));
    }
    CommandEntry& entry = add_entry(group, row, owner);
    if (parent != nullptr) {
      add_subcommand(*parent, entry);
    } else {
      slots_[slot_for(row.name)] = {signature_of(row.name), &entry};
    }
  }
}

}  // namespace perigee
