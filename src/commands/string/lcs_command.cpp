#include <algorithm>
#include <string>
#include <vector>

#include "commands/string/string_commands.h"
#include "engine/context.h"

namespace perigee {
namespace {

// A stretch that the two strings have in common.
struct CommonRun {
  size_t in_a;
  size_t in_b;
  size_t length;
};

// The runs of a longest common subsequence, last first.
std::vector<CommonRun> common_runs(std::string_view a, std::string_view b) {
  const size_t width = b.size() + 1;
  std::vector<uint32_t> lengths((a.size() + 1) * width);
  const auto at = [&](size_t i, size_t j) -> uint32_t& { return lengths[i * width + j]; };
  for (size_t i = 1; i <= a.size(); ++i) {
    for (size_t j = 1; j <= b.size(); ++j) {
      at(i, j) = a[i - 1] == b[j - 1] ? at(i - 1, j - 1) + 1 : std::max(at(i - 1, j), at(i, j - 1));
    }
  }
  std::vector<CommonRun> runs;
  for (size_t i = a.size(), j = b.size(); i > 0 && j > 0;) {
    size_t length = 0;
    for (; i > 0 && j > 0 && a[i - 1] == b[j - 1]; --i, --j) ++length;
    if (length != 0) {
      runs.push_back({i, j, length});
    } else {
      at(i - 1, j) > at(i, j - 1) ? --i : --j;
    }
  }
  return runs;
}

void reply_runs(Reply& reply, std::vector<CommonRun> runs, int64_t shortest, bool with_lengths) {
  std::erase_if(runs, [&](const CommonRun& run) { return std::cmp_less(run.length, shortest); });
  reply.array(runs.size());
  for (const CommonRun& run : runs) {
    reply.array(with_lengths ? 3 : 2);
    for (const size_t start : {run.in_a, run.in_b}) {
      reply.array(2);
      reply.integer(static_cast<int64_t>(start));
      reply.integer(static_cast<int64_t>(start + run.length - 1));
    }
    if (with_lengths) reply.integer(static_cast<int64_t>(run.length));
  }
}

std::string_view lcs_operand(Context& ctx, std::string_view key) {
  const Entry* const entry = ctx.db.find(key);
  if (entry != nullptr && entry->type() != ValueType::kString)
    fail("ERR The specified keys must contain string values");
  return entry != nullptr ? entry->string() : "";
}

void lcs(Context& ctx, Args args) {
  const std::string_view a = lcs_operand(ctx, args.next());
  const std::string_view b = lcs_operand(ctx, args.next());
  bool wants_length = false;
  bool wants_runs = false;
  bool with_lengths = false;
  int64_t shortest = 0;
  while (!args.done()) {
    if (args.accept("LEN")) {
      wants_length = true;
    } else if (args.accept("IDX")) {
      wants_runs = true;
    } else if (args.accept("WITHMATCHLEN")) {
      with_lengths = true;
    } else if (args.accept("MINMATCHLEN")) {
      shortest = args.next_integer();
    } else {
      fail(errors::kSyntax);
    }
  }
  if (wants_length && wants_runs) fail("ERR If you want both the length and indexes, please just use IDX.");
  if ((a.size() + 1) * (b.size() + 1) > static_cast<size_t>(ctx.longest_string()) / sizeof(uint32_t)) {
    fail("ERR Insufficient memory, transient memory for LCS exceeds proto-max-bulk-len");
  }

  auto runs = common_runs(a, b);
  std::string common;
  std::for_each(runs.rbegin(), runs.rend(), [&](const CommonRun& run) { common += a.substr(run.in_a, run.length); });
  if (!wants_runs) return wants_length ? ctx.reply.integer(std::ssize(common)) : ctx.reply.bulk(common);
  ctx.reply.map(2);
  ctx.reply.bulk("matches");
  reply_runs(ctx.reply, std::move(runs), shortest, with_lengths);
  ctx.reply.field("len", std::ssize(common));
}

constexpr Command kLcsCommand[] = {
    {.name = "lcs",
     .arity = -3,
     .flags = kReadOnly,
     .keys = {keys_from(1, kReads, 2)},
     .run = lcs,
     .syntax = "key1 key2 [LEN] [IDX] [MINMATCHLEN length] [WITHMATCHLEN]",
     .summary = "Find the longest common subsequence of two strings."},
};

}  // namespace

void add_lcs_command(CommandTable& table) { table.add(Group::kString, kLcsCommand); }

}  // namespace perigee
