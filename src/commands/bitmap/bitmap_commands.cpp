#include "commands/bitmap/bitmap_commands.h"

#include <algorithm>
#include <vector>

#include "commands/bitmap/bit_strings.h"
#include "commands/families.h"
#include "commands/shared/arguments.h"
#include "store/string_writer.h"

namespace perigee {
namespace {

uint8_t mask_of_bit(uint64_t offset) { return 0x80 >> offset % 8; }

uint8_t byte_with_bit(std::string_view bytes, uint64_t offset) {
  return offset / 8 < bytes.size() ? static_cast<uint8_t>(bytes[offset / 8]) : 0;
}

void get_one_bit(Context& ctx, Args args) {
  const auto key = args.next();
  const uint64_t offset = parse_bit_offset(ctx, args.next());
  ctx.reply.integer((byte_with_bit(ctx.db.read_string(key).value_or(""), offset) & mask_of_bit(offset)) != 0 ? 1 : 0);
}

void set_one_bit(Context& ctx, Args args) {
  const auto key = args.next();
  const uint64_t offset = parse_bit_offset(ctx, args.next());
  const int64_t wanted = args.next_integer_in(0, 1, "ERR bit is not an integer or out of range");
  auto string = ctx.db.write<String>(key);
  const uint8_t byte = byte_with_bit(string.get().value_or(""), offset);
  const int64_t old = (byte & mask_of_bit(offset)) != 0 ? 1 : 0;
  if (old != wanted || offset / 8 >= string.size()) {
    const auto changed = static_cast<char>(old != wanted ? byte ^ mask_of_bit(offset) : byte);
    string.write_at(offset / 8, {&changed, 1});
    string.notify(EventClass::kString, "setbit");
  }
  ctx.reply.integer(old);
}

// "start [end [BYTE | BIT]]"
struct BitRangeArguments {
  int64_t start = 0;
  int64_t end = -1;
  bool in_bits = false;

  void parse_unit(Args args) {
    in_bits = args.accept("BIT");
    if (!in_bits) args.accept("BYTE");
    args.expect_done();
  }

  // As in GETRANGE, an end before the beginning still selects the first unit.
  std::optional<BitRange> clip(std::string_view bytes) const {
    const size_t units = bytes.size() * (in_bits ? 8 : 1);
    const IndexRange range = clip_range(start, std::max(end, -static_cast<int64_t>(units)), units);
    if (range.count == 0) return std::nullopt;
    const uint64_t width = in_bits ? 1 : 8;
    return BitRange{range.first * width, (range.first + range.count) * width - 1};
  }
};

void bitcount(Context& ctx, Args args) {
  const auto key = args.next();
  if (args.remaining() > 3) fail(errors::kSyntax);
  BitRangeArguments wanted;
  if (!args.done()) wanted.start = args.next_integer();
  if (!args.done()) wanted.end = args.next_integer();
  wanted.parse_unit(args);
  const std::string_view bytes = ctx.db.read_string(key).value_or("");
  const auto range = wanted.clip(bytes);
  if (!range || (wanted.end < wanted.start && wanted.start < 0)) return ctx.reply.integer(0);
  ctx.reply.integer(static_cast<int64_t>(count_set_bits(bytes, *range)));
}

void bitpos(Context& ctx, Args args) {
  const auto key = args.next();
  const int64_t bit = args.next_integer();
  if (bit != 0 && bit != 1) fail("ERR The bit argument must be 1 or 0.");
  if (args.remaining() > 3) fail(errors::kSyntax);
  BitRangeArguments wanted;
  if (!args.done()) wanted.start = args.next_integer();
  const bool has_end = !args.done();
  if (has_end) {
    const auto end = args.next();
    wanted.parse_unit(args);
    wanted.end = to_integer(end);
  }
  const auto bytes = ctx.db.read_string(key);
  if (!bytes) return ctx.reply.integer(bit == 1 ? -1 : 0);
  const auto range = wanted.clip(*bytes);
  if (!range) return ctx.reply.integer(-1);
  const auto position = find_bit(*bytes, *range, bit == 1);
  if (position) return ctx.reply.integer(static_cast<int64_t>(*position));
  // Without an end, the string counts as followed by zeros.
  ctx.reply.integer(bit == 0 && !has_end ? std::ssize(*bytes) * 8 : -1);
}

BitOperator parse_bit_operator(std::string_view name, size_t source_count) {
  struct Row {
    std::string_view name;
    BitOperator op;
    size_t fewest_sources;
  };
  using enum BitOperator;
  constexpr Row kOperators[] = {{"AND", kAnd, 1},   {"OR", kOr, 1},       {"XOR", kXor, 1},     {"NOT", kNot, 1},
                                {"DIFF", kDiff, 2}, {"DIFF1", kDiff1, 2}, {"ANDOR", kAndOr, 2}, {"ONE", kOne, 1}};
  for (const Row& row : kOperators) {
    if (!equals_ignoring_case(name, row.name)) continue;
    if (row.op == kNot && source_count != 1) fail("ERR BITOP NOT must be called with a single source key.");
    if (source_count < row.fewest_sources)
      fail("ERR BITOP ", row.name, " must be called with at least two source keys.");
    return row.op;
  }
  fail(errors::kSyntax);
}

void bitop(Context& ctx, Args args) {
  const auto name = args.next();
  const auto destination = args.next();
  const BitOperator op = parse_bit_operator(name, args.remaining());
  std::vector<std::string_view> sources;
  sources.reserve(args.remaining());
  size_t size = 0;
  for (const auto key : args.rest())
    size = std::max(size, sources.emplace_back(ctx.db.read_string(key).value_or("")).size());

  LongString result = LongString::to_be_filled(size);
  combine_bits(op, sources, {result.data(), size});
  ctx.db.write_key(destination).store_result(std::move(result), EventClass::kString, "set");
  ctx.reply.integer(static_cast<int64_t>(size));
}

constexpr Command kBitmapCommands[] = {
    {.name = "setbit",
     .arity = 4,
     .flags = kWrite | kDenyOom,
     .keys = {key_at(1, kReadsUpdates)},
     .run = set_one_bit,
     .syntax = "key offset value",
     .summary = "Set or clear a bit, and return what it was."},
    {.name = "getbit",
     .arity = 3,
     .flags = kReadOnly | kFast,
     .keys = {key_at(1, kReads)},
     .run = get_one_bit,
     .syntax = "key offset",
     .summary = "Get a bit."},
    {.name = "bitcount",
     .arity = -2,
     .flags = kReadOnly,
     .keys = {key_at(1, kReads)},
     .run = bitcount,
     .syntax = "key [start [end [BYTE | BIT]]]",
     .summary = "Count the bits that are set."},
    {.name = "bitpos",
     .arity = -3,
     .flags = kReadOnly,
     .keys = {key_at(1, kReads)},
     .run = bitpos,
     .syntax = "key bit [start [end [BYTE | BIT]]]",
     .summary = "Find the first bit that is set, or clear."},
    {.name = "bitop",
     .arity = -4,
     .flags = kWrite | kDenyOom,
     .keys = {key_at(2, kOverwrites), keys_from(3, kReads)},
     .run = bitop,
     .syntax = "<AND | OR | XOR | NOT | DIFF | DIFF1 | ANDOR | ONE> destination key [key ...]",
     .summary = "Combine strings bit by bit, and store the result."},
};

}  // namespace

uint64_t parse_bit_offset(const Context& ctx, std::string_view text, int64_t unit) {
  constexpr std::string_view kError = "ERR bit offset is not an integer or out of range";
  const auto offset = checked_multiply(to_integer(text, kError), unit);
  if (!offset || *offset < 0 || *offset / 8 >= ctx.longest_string()) fail(kError);
  return static_cast<uint64_t>(*offset);
}

void add_bitmap_commands(CommandTable& table) {
  table.add(Group::kBitmap, kBitmapCommands);
  add_bitfield_commands(table);
}

}  // namespace perigee
