#include <algorithm>
#include <vector>

#include "commands/bitmap/bitmap_commands.h"
#include "store/string_writer.h"

namespace perigee {
namespace {

// An integer of 1 to 64 bits, highest bit first, anywhere in a string.
class BitField {
 public:
  enum class Overflow : uint8_t { kWrap, kSaturate, kFail };

  BitField(const Context& ctx, std::string_view type, std::string_view offset) : is_signed_(type.starts_with('i')) {
    const auto width = is_signed_ || type.starts_with('u') ? parse_integer(type.substr(1)) : std::nullopt;
    if (!width || *width < 1 || *width > (is_signed_ ? 64 : 63))
      fail("ERR Invalid bitfield type. Use something like i16 u8. Note that u64 is not supported but i64 is.");
    width_ = static_cast<unsigned>(*width);
    offset_ = offset.starts_with('#') ? parse_bit_offset(ctx, offset.substr(1), *width) : parse_bit_offset(ctx, offset);
  }

  bool is_signed() const { return is_signed_; }
  size_t end_byte() const { return (offset_ + width_ + 7) / 8; }

  int64_t read(std::string_view bytes) const { return wrap(static_cast<uint64_t>(window(bytes) >> padding())); }

  void write(Writer<String>& string, int64_t value) const {
    const __uint128_t mask = ((__uint128_t{1} << width_) - 1) << padding();
    __uint128_t bits =
        (window(string.get().value_or("")) & ~mask) | (static_cast<__uint128_t>(value) << padding() & mask);
    char bytes[9];
    const size_t count = end_byte() - offset_ / 8;
    for (size_t i = count; i-- > 0; bits >>= 8) bytes[i] = static_cast<char>(bits);
    string.write_at(offset_ / 8, {bytes, count});
  }

  std::optional<int64_t> fit(__int128_t value, Overflow overflow) const {
    const __int128_t most = (__int128_t{1} << (is_signed_ ? width_ - 1 : width_)) - 1;
    const __int128_t least = is_signed_ ? -most - 1 : 0;
    if (overflow == Overflow::kWrap) return wrap(static_cast<uint64_t>(value));
    if (overflow == Overflow::kFail && (value < least || value > most)) return std::nullopt;
    return static_cast<int64_t>(std::clamp(value, least, most));
  }

 private:
  // The bytes that the field touches, as one number.
  __uint128_t window(std::string_view bytes) const {
    __uint128_t bits = 0;
    for (size_t i = offset_ / 8; i < end_byte(); ++i)
      bits = bits << 8 | (i < bytes.size() ? static_cast<uint8_t>(bytes[i]) : 0U);
    return bits;
  }
  size_t padding() const { return end_byte() * 8 - offset_ - width_; }

  int64_t wrap(uint64_t bits) const {
    const unsigned unused = 64 - width_;
    return is_signed_ ? static_cast<int64_t>(bits << unused) >> unused : static_cast<int64_t>(bits << unused >> unused);
  }

  bool is_signed_;
  unsigned width_;
  uint64_t offset_;
};

struct BitFieldStep {
  enum class Verb : uint8_t { kGet, kSet, kAdd };

  Verb verb;
  BitField field;
  int64_t operand;
  BitField::Overflow overflow;

  // Replies, and says whether it changed the string.
  bool run(Reply& reply, Writer<String>& string) const {
    const int64_t old = field.read(string.get().value_or(""));
    const std::optional<int64_t> result = verb == Verb::kGet ? old : field.fit(wanted(old), overflow);
    result ? reply.integer(verb == Verb::kAdd ? *result : old) : reply.null();
    if (verb == Verb::kGet || !result || (*result == old && field.end_byte() <= string.size())) return false;
    field.write(string, *result);
    return true;
  }

  // For an unsigned field, a negative value to set counts as a very large one.
  __int128_t wanted(int64_t old) const {
    if (verb == Verb::kAdd) return __int128_t{old} + operand;
    return field.is_signed() ? __int128_t{operand} : __int128_t{static_cast<uint64_t>(operand)};
  }
};

BitField::Overflow parse_bitfield_overflow(std::string_view word) {
  if (equals_ignoring_case(word, "WRAP")) return BitField::Overflow::kWrap;
  if (equals_ignoring_case(word, "SAT")) return BitField::Overflow::kSaturate;
  if (equals_ignoring_case(word, "FAIL")) return BitField::Overflow::kFail;
  fail("ERR Invalid OVERFLOW type specified");
}

BitFieldStep::Verb next_bitfield_verb(Args& args) {
  if (args.accept("GET")) return BitFieldStep::Verb::kGet;
  if (args.accept("SET")) return BitFieldStep::Verb::kSet;
  if (args.accept("INCRBY")) return BitFieldStep::Verb::kAdd;
  fail(errors::kSyntax);
}

std::vector<BitFieldStep> parse_bitfield_steps(const Context& ctx, Args args) {
  std::vector<BitFieldStep> steps;
  steps.reserve(args.remaining() / 3);
  auto overflow = BitField::Overflow::kWrap;
  while (!args.done()) {
    if (args.accept("OVERFLOW")) {
      overflow = parse_bitfield_overflow(args.next());
      continue;
    }
    const auto verb = next_bitfield_verb(args);
    const Argv words = args.take(verb == BitFieldStep::Verb::kGet ? 2 : 3);
    steps.push_back({verb, BitField(ctx, words[0], words[1]), words.size() > 2 ? to_integer(words[2]) : 0, overflow});
  }
  return steps;
}

void bitfield(Context& ctx, Args args) {
  const auto key = args.next();
  const auto steps = parse_bitfield_steps(ctx, args);
  size_t written_size = 0;
  for (const BitFieldStep& step : steps) {
    if (step.verb != BitFieldStep::Verb::kGet) written_size = std::max(written_size, step.field.end_byte());
  }
  if (written_size == 0) {
    const std::string_view bytes = ctx.db.read_string(key).value_or("");
    ctx.reply.array(steps.size());
    for (const BitFieldStep& step : steps) ctx.reply.integer(step.field.read(bytes));
    return;
  }
  if (!ctx.command.is(kWrite)) fail("ERR BITFIELD_RO only supports the GET subcommand");

  auto string = ctx.db.write<String>(key);
  bool stored = false;
  ctx.reply.array(steps.size());
  for (const BitFieldStep& step : steps) stored = step.run(ctx.reply, string) || stored;
  // Even a step that failed makes room for itself.
  string.grow(written_size);
  if (stored) string.notify(EventClass::kString, "setbit");
}

// With nothing but GET it needs only the right to read.
void find_bitfield_keys(Argv argv, KeyVisitor visit) {
  size_t at = 2;
  while (at < argv.size()) {
    const bool gets = equals_ignoring_case(argv[at], "GET");
    if (!gets && !equals_ignoring_case(argv[at], "OVERFLOW")) break;
    at += gets ? 3 : 2;
  }
  if (argv.size() > 1) visit(1, at == argv.size() ? kReads : kReadsUpdates);
}

constexpr Command kBitfieldCommands[] = {
    {.name = "bitfield",
     .arity = -2,
     .flags = kWrite | kDenyOom,
     .keys = {key_at(1, kReadsUpdates)},
     .run = bitfield,
     .syntax = "key [GET type offset | SET type offset value | INCRBY type offset increment | OVERFLOW <WRAP | SAT | "
               "FAIL>] ...",
     .summary = "Get, set and add to integers of any width inside a string.",
     .find_keys = find_bitfield_keys},
    {.name = "bitfield_ro",
     .arity = -2,
     .flags = kReadOnly | kFast,
     .keys = {key_at(1, kReads)},
     .run = bitfield,
     .syntax = "key [GET type offset ...]",
     .summary = "Get integers of any width from a string."},
};

}  // namespace

void add_bitfield_commands(CommandTable& table) { table.add(Group::kBitmap, kBitfieldCommands); }

}  // namespace perigee
