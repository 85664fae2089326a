#include "commands/shared/random_elements.h"

#include <algorithm>
#include <memory_resource>
#include <unordered_set>
#include <vector>

#include "types/packed.h"

namespace perigee {
namespace {

void draw_with_repeats(Random& random, const Population& population, uint64_t count, Population::Visitor visit) {
  // A draw walks a packed collection, so many draws are made from an indexed copy.
  constexpr uint64_t kFewDraws = 16;
  if (population.size > Population::kLargestPacked || count <= kFewDraws) {
    for (; count > 0; --count) population.draw(visit);
    return;
  }
  Packed copy;
  std::vector<Packed::Offset> offsets;
  offsets.reserve(population.size);
  population.for_each([&](std::string_view name, std::string_view value) {
    offsets.push_back(copy.end());
    copy.append({name, value});
  });
  for (; count > 0; --count) {
    const Packed::Offset offset = offsets[random.below(offsets.size())];
    visit(copy.at(offset), copy.at(copy.next(offset)));
  }
}

void draw_distinct(Random& random, const Population& population, uint64_t count, Population::Visitor visit) {
  if (population.size <= Population::kLargestPacked || count > population.size / 8) {
    // Selection sampling: one pass, and no memory.
    size_t unseen = population.size;
    return population.for_each([&](std::string_view name, std::string_view value) {
      if (random.below(unseen--) >= count) return;
      --count;
      visit(name, value);
    });
  }
  char first_block[4096];
  std::pmr::monotonic_buffer_resource arena(first_block, sizeof(first_block));
  std::pmr::unordered_set<const char*> taken(count, &arena);
  while (taken.size() < count) {
    population.draw([&](std::string_view name, std::string_view value) {
      if (taken.insert(name.data()).second) visit(name, value);
    });
  }
}

}  // namespace

RandomElements::RandomElements(Args args, std::string_view values_keyword) {
  if (values_keyword.empty() && args.remaining() > 1) fail(errors::kSyntax);
  const int64_t count = args.next_integer_in(-INT64_MAX, INT64_MAX);
  count_ = static_cast<uint64_t>(std::abs(count));
  repeats_ = count < 0;
  with_values_ = args.accept(values_keyword);
  args.expect_done();
  if (with_values_ && count_ > INT64_MAX / 2) fail(errors::kOutOfRange);
}

void RandomElements::reply(Context& ctx, const Population& population, ValueWriter write_value) const {
  Reply& out = ctx.reply;
  const uint64_t count = repeats_ ? count_ : std::min<uint64_t>(count_, population.size);
  const bool in_pairs = with_values_ && out.resp3();
  out.array(with_values_ && !in_pairs ? count * 2 : count);
  const auto write = [&](std::string_view name, std::string_view value) {
    if (in_pairs) out.array(2);
    out.bulk(name);
    if (with_values_) write_value != nullptr ? write_value(out, value) : out.bulk(value);
  };
  (repeats_ || count <= 1 ? draw_with_repeats : draw_distinct)(ctx.random(), population, count, write);
}

}  // namespace perigee
